// startrail run
#include <csignal>
#include <filesystem>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Argv RunOf(Argv arguments, const Argv& command) {
  arguments.insert(arguments.begin(), "run");
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), command.begin(), command.end());
  return StartrailCommand(arguments);
}

// The script has the java command as "$@".
Argv Script(const std::string& script, const std::string& program) {
  Argv command = {"sh", "-c", script, "sh"};
  for (const std::string& word : JavaCommand(program)) command.push_back(word);
  return command;
}

const Argv kAppClasses = {"--spec", "gc", "--metric", "base.appClasses.value"};

TEST(RunCommand, PrintsMetricsAfterTheProgramsOutput) {
  const Outcome run = RunProcess(RunOf({"--metric", "size.appRun.value"}, JavaCommand("Hello")));
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.out, "Hello, World\n4\n");
  EXPECT_EQ(run.err, "");
}

TEST(RunCommand, PassesOnTheExitCode) {
  const Outcome run = RunProcess(RunOf(kAppClasses, JavaCommand("DeepExit")));
  EXPECT_EQ(run.exit_code, 7);
  EXPECT_THAT(run.out, testing::EndsWith("\n2\n"));  // DeepExit and DeepExit.Last
}

TEST(RunCommand, TracesEachJvmOfAScript) {
  const Outcome run =
      RunProcess(RunOf(kAppClasses, Script(R"("$@" & "$@"; wait; exit 5)", "Hello")));
  EXPECT_EQ(run.exit_code, 5);
  EXPECT_EQ(run.out, "Hello, World\nHello, World\n1\n1\n");
}

// The script has java and its class path as "$@".
Outcome RunScript(const Argv& arguments, const std::string& script) {
  Argv command = Script(script, "Hello");
  command.pop_back();
  return RunProcess(RunOf(arguments, command));
}

// The main classes that `run` named, each of which must be that of the whole trace named with it.
std::multiset<std::string> NamedTraces(const Outcome& run) {
  const std::regex line("the trace of (\\w+) is (.*)");
  std::multiset<std::string> mains;
  std::set<std::string> traces;
  for (std::sregex_iterator found(run.err.begin(), run.err.end(), line), end; found != end;
       ++found) {
    TracedRun traced;
    traced.trace = found->str(2);
    EXPECT_TRUE(traces.insert(traced.trace).second) << traced.trace;
    EXPECT_THAT(traced.Tool("print", {"--space", "app"}), HasSubstr(found->str(1)));
    mains.insert(found->str(1));
  }
  return mains;
}

TEST(RunCommand, KeepsTheTraceOfEachJvm) {
  const std::string script = R"("$@" Hello; "$@" Rounds 1; "$@" Hello & "$@" DeepExit; wait)";
  // The second run replaces the first's run.trail, and the third its own kind of parts.
  for (const Argv& options : std::vector<Argv>{{}, {}, {"--option", "split=1g"}}) {
    Argv arguments = {"--spec", "gc", "-o", "run.trail"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Outcome run = RunScript(arguments, script);
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_THAT(NamedTraces(run), testing::ElementsAre("DeepExit", "Hello", "Hello", "Rounds"));
    EXPECT_THAT(run.err, HasSubstr("the trace of Hello is run.trail\n"));
  }
}

TEST(RunCommand, GivesLaterJvmsAFileWhereAStreamIsUsedUp) {
  const std::string tool = StartrailCommand({})[0];
  for (const auto& [place, reader] : std::vector<std::pair<std::string, std::string>>{
           {"fd:9", "exec 9>first.trail"},
           {"fifo", "mkfifo fifo; cat fifo >first.trail &"},
           {"unix:socket", "'" + tool + "' check unix:socket &"}}) {
    Argv command = {"sh", "-c", reader + "\n\"$@\" && wait", "sh"};
    Argv java = Script(R"("$@" Hello; "$@" Rounds 1; true)", "Hello");
    java.pop_back();
    for (const std::string& word : RunOf({"--spec", "gc", "-o", place}, java))
      command.push_back(word);
    const Outcome run = RunProcess(command);
    EXPECT_EQ(run.exit_code, 0) << place;
    EXPECT_THAT(NamedTraces(run), testing::ElementsAre("Rounds")) << run.err;
    EXPECT_EQ(RunProcess(StartrailCommand({"check", "first.trail"})).exit_code, 0) << place;
  }
}

TEST(RunCommand, CoversAJvmThatAJvmStarts) {
  const std::string script = R"("$@" Launcher "$@" Hello)";
  EXPECT_EQ(RunScript(kAppClasses, script).out, "Hello, World\n1\n1\n");
  EXPECT_THAT(NamedTraces(RunScript({"--spec", "gc", "-o", "run.trail"}, script)),
              testing::ElementsAre("Hello", "Launcher"));
}

TEST(RunCommand, AJvmThatFindsItGoneStillRuns) {
  RunScript({"--spec", "gc"}, R"(printf %s "$JAVA_TOOL_OPTIONS" >options)");
  Argv late = JavaCommand("Hello");
  late.insert(late.begin(), {"env", "JAVA_TOOL_OPTIONS=" + ReadFile(ScratchFolder() + "/options")});
  const Outcome run = RunProcess(late);
  EXPECT_EQ(run.out, "Hello, World\n");
  EXPECT_THAT(run.err, HasSubstr("this trace goes to"));
}

TEST(RunCommand, AJvmThatOutlivesItReplacesNoTrace) {
  const Argv arguments = {"--spec", "gc", "-o", "run.trail"};
  const Outcome run =
      RunScript(arguments, R"("$@" Hello; printf %s "$JAVA_TOOL_OPTIONS" >options)");
  EXPECT_THAT(run.err, testing::Not(HasSubstr("startrail: ")));
  const std::string before = ReadFile(ScratchFolder() + "/run.trail");
  Argv late = JavaCommand("Hello");
  late.insert(late.begin(), {"env", "JAVA_TOOL_OPTIONS=" + ReadFile(ScratchFolder() + "/options")});
  EXPECT_THAT(RunProcess(late).err, HasSubstr("this trace goes to"));
  // Nor does the old trace pass for that of a command without a JVM.
  EXPECT_EQ(RunScript(arguments, "true").exit_code, 1);
  EXPECT_EQ(ReadFile(ScratchFolder() + "/run.trail"), before);
}

TEST(RunCommand, KeepsTheExportOfEachJvm) {
  const Outcome run = RunScript(
      {"--spec", "gc", "--enable", "exports.sqlite", "--set", "exports.sqlite.output=run.db"},
      R"("$@" Hello; "$@" Rounds 1; true)");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  const std::string query = "SELECT command_line FROM trace";
  EXPECT_THAT(RunProcess({"sqlite3", "run.db", query}).out, testing::EndsWith(" Hello\n"));
  EXPECT_THAT(RunProcess({"sqlite3", "run-2.db", query}).out, testing::EndsWith(" Rounds\n"));
}

TEST(RunCommand, FailsIfTheScopeIsEmptyInEveryJvm) {
  WriteScratchFile("rounds.sj", "use gc; scope { include class Rounds; }");
  for (const Argv& arguments :
       std::vector<Argv>{{"--spec", "rounds.sj"}, {"--spec", "rounds.sj", "-o", "run.trail"}}) {
    const Outcome empty = RunScript(arguments, R"("$@" Hello)");
    EXPECT_EQ(empty.exit_code, 1);
    EXPECT_THAT(empty.err, HasSubstr("the spec's include 'Rounds' matches no class"));
    EXPECT_EQ(RunScript(arguments, R"("$@" Hello; "$@" Rounds 1; true)").exit_code, 0);
  }
}

TEST(RunCommand, TakesAwkwardPathsThroughAScriptThatChangesFolder) {
  const fs::path tool = StartrailCommand({})[0];
  const fs::path folder = ScratchFolder() + "/it's a \"folder\", 100%p";
  fs::create_directory(folder);
  fs::copy(tool, folder);
  fs::copy(tool.parent_path() / "libstartrail.so", folder);
  WriteScratchFile("my spec, 1.sj", "event ClassLoad { class_id: yes; }");
  Argv command =
      RunOf({"--spec", "my spec, 1.sj", "-o", "my run, 1.trail"}, Script(R"(cd /; "$@")", "Hello"));
  command[0] = folder / "startrail";
  const Outcome run = RunProcess(command);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run.out, "Hello, World\n");
  TracedRun traced;
  traced.trace = "my run, 1.trail";
  EXPECT_EQ(traced.Metric("base.classes.value"), "1");
}

TEST(RunCommand, LeavesTheCommandsWordsAlone) {
  const Outcome run =
      RunProcess(RunOf({"-o", "unused"}, {"printf", "<%s>", "[a,b]", "--", "", "--help", "++"}));
  EXPECT_EQ(run.out, "<[a,b]><--><><--help><++>");
}

TEST(RunCommand, PassesOnSignalsAndStillPrintsMetrics) {
  const std::string source = WriteScratchFile("Waits.java", R"(
      public class Waits {
        public static void main(String[] args) throws Exception {
          System.out.println("waiting");
          System.in.read();
          Thread.sleep(60000);
        }
      })");
  Process process(RunOf({"--spec", "gc", "--format", "json"}, {JdkTool("java"), source}));
  ASSERT_TRUE(process.WaitForOutput("waiting"));
  process.Signal(SIGTERM);
  const Outcome run = process.Wait();
  EXPECT_EQ(run.exit_code, 128 + SIGTERM);
  EXPECT_THAT(run.out, HasSubstr(R"("complete": true)"));
}

TEST(RunCommand, DiesAsTheProgramDid) {
  EXPECT_EQ(RunProcess(RunOf({}, {"sh", "-c", "kill -KILL $$"})).exit_code, 128 + SIGKILL);
}

TEST(RunCommand, SaysWhyThereAreNoMetrics) {
  const Outcome missing = RunProcess(RunOf({}, {"./no-such-program"}));
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_THAT(missing.err, HasSubstr("cannot run ./no-such-program: No such file"));

  const Outcome no_java = RunProcess(RunOf({}, {"true"}));
  EXPECT_EQ(no_java.exit_code, 1);
  EXPECT_THAT(no_java.err, HasSubstr("no JVM sent a trace"));

  const Outcome misspelt = RunProcess(RunOf({"--spec", "metrcs"}, JavaCommand("Hello")));
  EXPECT_EQ(misspelt.exit_code, 1);
  EXPECT_THAT(misspelt.err, HasSubstr("did you mean 'metrics'"));

  EXPECT_EQ(RunProcess(RunOf({}, {})).exit_code, 2);
}

}  // namespace
}  // namespace startrail
