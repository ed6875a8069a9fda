// No command's output replaces what cannot be made again, or tells others a secret.
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string InScratch(const std::string& name) { return ScratchFolder() + "/" + name; }

// Each of these takes -o FILE after it. They cover every way to a file.
std::vector<Argv> Writers(const std::string& trace) {
  return {{"render", trace},
          {"export", "sqlite", trace},
          {"export", "hprof", trace},
          {"export", "csv", trace, "--event", "GCStart"}};
}

Argv WithOutput(Argv arguments, const std::string& path) {
  arguments.insert(arguments.end(), {"-o", path});
  return arguments;
}

TEST(Outputs, NeverReplaceATraceOrADatabase) {
  const std::string trace = TraceJava("Hello", "spec=gc").trace;
  const std::string split = TraceJava("Hello", "spec=gc,split=1g").trace;
  const std::string part = fs::path(split).replace_extension(".0001.trail");
  WriteScratchFile("cut.trail", ReadFile(trace).substr(0, 20));
  fs::create_symlink(trace, InScratch("link"));
  ASSERT_EQ(Startrail({"db", "add", "study.db", trace}).exit_code, 0);
  ASSERT_EQ(RunProcess({"sqlite3", "other.db", "CREATE TABLE t (x)"}).exit_code, 0);
  for (const std::string& kept : {trace, part, InScratch("cut.trail"), InScratch("link"),
                                  InScratch("study.db"), InScratch("other.db")}) {
    const std::string before = ReadFile(kept);
    std::vector<Argv> commands = {
        {"metrics", trace, "--enable", "exports.sqlite", "--set", "exports.sqlite.output=" + kept}};
    for (const Argv& writer : Writers(trace)) commands.push_back(WithOutput(writer, kept));
    for (const Argv& command : commands) {
      const Outcome refused = Startrail(command);
      EXPECT_EQ(refused.exit_code, 2) << command[1];
      EXPECT_THAT(refused.err, AllOf(HasSubstr("would replace"), HasSubstr(kept)));
    }
    EXPECT_EQ(ReadFile(kept), before);
  }
  EXPECT_THAT(Startrail({"render", part, "-o", split}).err, HasSubstr("the split trace"));
  EXPECT_FALSE(fs::exists(split));
}

TEST(Outputs, NeverReplaceTheLayout) {
  const std::string text = ReadFile(SourcePath("tests/compatibility/v1/layout.json"));
  const std::string layout = WriteScratchFile("layout.json", text);
  const Outcome refused = Startrail(
      {"render", TraceJava("Hello", "spec=gc").trace, "--layout", layout, "-o", "./layout.json"});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_EQ(ReadFile(layout), text);
}

TEST(Outputs, ReplaceAnExportUntilSomeoneChangesIt) {
  const Argv command = {"export", "sqlite", TraceJava("Hello", "spec=gc").trace, "-o", "run.db"};
  WriteScratchFile("run.db", "");
  EXPECT_EQ(Startrail(command).exit_code, 0);
  ASSERT_EQ(RunProcess({"sqlite3", "run.db", "SELECT * FROM trace"}).exit_code, 0);
  EXPECT_EQ(Startrail(command).exit_code, 0);
  ASSERT_EQ(RunProcess({"sqlite3", "run.db", "CREATE VIEW mine AS SELECT 7"}).exit_code, 0);
  EXPECT_EQ(Startrail(command).exit_code, 2);
  EXPECT_EQ(RunProcess({"sqlite3", "run.db", "SELECT * FROM mine"}).out, "7\n");
}

TEST(Outputs, AreForTheirOwnerOnly) {
  const std::string trace = TraceJava("Hello", "spec=gc,heapdump=exit").trace;
  std::vector<Argv> commands = {{"db", "add", "out", trace}};
  for (const Argv& writer : Writers(trace)) commands.push_back(WithOutput(writer, "out"));
  for (const Argv& arguments : commands) {
    Argv command = {"sh", "-c", R"(umask 0; exec "$@")", "sh"};
    for (const std::string& word : StartrailCommand(arguments)) command.push_back(word);
    ASSERT_EQ(RunProcess(command).exit_code, 0) << arguments[1];
    EXPECT_EQ(fs::status(InScratch("out")).permissions(),
              fs::perms::owner_read | fs::perms::owner_write)
        << arguments[1];
    fs::remove(InScratch("out"));
  }
}

TEST(Outputs, ForSharingHaveNoValuesOrArguments) {
  const TracedRun run = TraceJava("Hello my-argument --token letmein", "spec=gc",
                                  {"-Xmx96m", "-Ddb.password=hunter2", "-Downer=my-value"});
  EXPECT_THAT(run.Tool("info"), AllOf(HasSubstr(" -Ddb.password=*** -Downer=my-value "),
                                      HasSubstr(" Hello my-argument --token ***\n")));
  ASSERT_EQ(Startrail({"db", "add", "study.db", run.trace}).exit_code, 0);
  for (const std::string& shared :
       {run.Tool("metrics", {"--format", "xml"}), run.Tool("render", {"-o", "-"}),
        Startrail({"export", "sqlite", run.trace, "-o", "-"}).out,
        ReadFile(InScratch("study.db"))}) {
    for (const char* text : {"-Xmx96m", " Hello"})
      EXPECT_NE(shared.find(text), shared.npos) << text;
    for (const char* text : {"hunter2", "letmein", "my-value", "my-argument"}) {
      EXPECT_EQ(shared.find(text), shared.npos) << text;
    }
  }
}

TEST(Outputs, NameAMainClassFromAnArgumentFile) {
  TracedRun run;
  run.trace = NewScratchPath(".trail");
  Argv java = JavaCommand("Hello", {AgentFlag("spec=gc,out=" + run.trace)});
  std::string options;
  for (; java.back() != JdkTool("java"); java.pop_back())
    options.insert(0, '"' + java.back() + "\"\n");
  java.insert(java.end(), {"@" + WriteScratchFile("options", options), "Hunter2"});
  ASSERT_EQ(RunProcess(java).exit_code, 0);
  EXPECT_THAT(run.Tool("metrics", {"--format", "xml"}),
              AllOf(HasSubstr("/options Hello\""), Not(HasSubstr("Hunter2"))));
}

}  // namespace
}  // namespace startrail
