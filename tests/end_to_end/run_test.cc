// startrail run
#include <csignal>
#include <filesystem>
#include <string>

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
