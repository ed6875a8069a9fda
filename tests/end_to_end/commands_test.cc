// The commands that read a trace: their arguments, exit codes and streams.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;
using testing::Not;

// The script has the tool as $0 and the trace as $1.
Outcome Shell(const std::string& script, const std::string& trace) {
  return RunProcess({"bash", "-o", "pipefail", "-c", script, StartrailCommand({})[0], trace});
}

TEST(Commands, RefuseWrongUsageWithCode2) {
  for (const Argv& arguments : std::vector<Argv>{{},
                                                 {"metricks"},
                                                 {"metrics"},
                                                 {"counts", "t", "--by", "colour"},
                                                 {"print", "t", "--limit", "-1"},
                                                 {"info", "t", "--wrong"},
                                                 {"metrics", "t", "--metric", "size.rnu.value"}}) {
    const Outcome outcome = Startrail(arguments);
    EXPECT_EQ(outcome.exit_code, 2) << testing::PrintToString(arguments);
    EXPECT_EQ(outcome.out, "");
    EXPECT_NE(outcome.err, "");
  }
  EXPECT_THAT(Startrail({"metrics", "t", "--metric", "size.rnu.value"}).err,
              HasSubstr("did you mean 'size.run.value'"));
}

TEST(Commands, FailWithCode1OnWhatIsNoTrace) {
  const std::string text = WriteScratchFile("notes.txt", "These are notes, and not a trace.\n");
  for (const char* command : {"metrics", "counts", "print", "info", "check"}) {
    for (const std::string& path : {text, std::string("missing.trail")}) {
      const Outcome outcome = Startrail({command, path});
      EXPECT_EQ(outcome.exit_code, 1) << command << " " << path;
      EXPECT_EQ(outcome.out, "");
      EXPECT_THAT(outcome.err, HasSubstr(path));
    }
  }
}

TEST(Commands, NameTheSpecLineThatATraceLacks) {
  const std::string trace = TraceJava("Hello", "spec=gc").trace;
  for (const Argv& arguments :
       {Argv{"counts", trace}, {"metrics", trace, "--metric", "size.run"}}) {
    const Outcome outcome = Startrail(arguments);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("needs event InstructionStart { recorded: yes; }"));
  }
}

TEST(Commands, GiveWhatTheyCanOfACutTraceWithCode3) {
  const std::string whole = ReadFile(TraceJava("Hello").trace);
  const std::string cut = WriteScratchFile("cut.trail", whole.substr(0, whole.size() - 20));
  for (const char* command : {"metrics", "counts", "info", "check"}) {
    const Outcome outcome = Startrail({command, cut});
    EXPECT_EQ(outcome.exit_code, 3) << command;
    EXPECT_NE(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("cut.trail"));
  }
  EXPECT_EQ(Startrail({"print", cut, "--class", "Hello"}).exit_code, 3);
  EXPECT_THAT(Startrail({"metrics", cut, "--format", "json"}).out,
              HasSubstr(R"("complete": false)"));
}

TEST(Commands, ReadStdinAndEndCleanlyWhenStdoutCloses) {
  const std::string trace = TraceJava("Hello").trace;
  EXPECT_EQ(Shell(R"("$0" metrics - --metric size.appRun.value <"$1")", trace).out, "4\n");
  const Outcome closed = Shell(R"("$0" print "$1" | head -1)", trace);
  EXPECT_EQ(closed.exit_code, 0);
  EXPECT_EQ(closed.err, "");
  const Outcome full = Shell(R"("$0" print "$1" >/dev/full)", trace);
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_THAT(full.err, HasSubstr("No space left"));
}

TEST(Commands, CheckAndCountEachPartOfASplitTrace) {
  const Outcome run =
      RunProcess(JavaCommand("MetricCalls", {AgentFlag("spec=metrics,split=64k,out=run.trail")}));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const auto executed = [](const std::string& part, const Argv& more) {
    Argv arguments = {"metrics", part, "--metric", "base.instructions"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return std::stoull(Startrail(arguments).out);
  };
  uint64_t sum = 0;
  int parts = 0;
  while (true) {
    const std::string part = "run." + std::to_string(10001 + parts).substr(1) + ".trail";
    if (!std::filesystem::exists(ScratchFolder() + "/" + part)) break;
    const Outcome check = Startrail({"check", part, "--only"});
    EXPECT_EQ(check.exit_code, 0) << part << ": " << check.err;
    sum += executed(part, {"--only"});
    ++parts;
  }
  ASSERT_GT(parts, 1);
  EXPECT_EQ(sum, executed("run.0002.trail", {}));
  EXPECT_EQ(Startrail({"check", "run.0001.trail"}).exit_code, 0);
}

TEST(Commands, PrintTheSameApplicationEventsForTwoRuns) {
  const Argv filter = {"--class", "MetricCalls*", "--no-ids", "--no-times"};
  const std::string compiled = TraceJava("MetricCalls").Tool("print", filter);
  EXPECT_EQ(TraceJava("MetricCalls", "spec=metrics", {"-Xint"}).Tool("print", filter), compiled);
  EXPECT_THAT(compiled,
              HasSubstr("InstructionStart env_id=main method_id=MetricCalls.twoReceivers("
                        "LMetricCalls$Square;)V offset=1 receiver_class=MetricCalls$Box "
                        "opcode=invokevirtual\n"
                        "MethodEntry env_id=main method_id=MetricCalls$Square.sides()I\n"));
}

TEST(Commands, KeepAwkwardNamesText) {
  STARTRAIL_NEEDS_JDK(17);
  const TracedRun run = TraceJava("AwkwardNames");
  const std::string counts = run.Tool("counts", {"--by", "method", "--space", "app"});
  EXPECT_THAT(counts, HasSubstr("\nCnul\\u0000inside\tnul\\u0000inside\t()V\t1\n"));
  EXPECT_THAT(counts, HasSubstr("\nClone\\ud800\tlone\\ud800\t()V\t1\n"));
  EXPECT_THAT(counts, HasSubstr("\nC𝕏🚀\t𝕏🚀\t()V\t1\n"));
  EXPECT_THAT(counts, HasSubstr(R"(a b,"c"\\d\te\nf)"));
  EXPECT_THAT(counts, HasSubstr("\t" + std::string(65535, 'm') + "\t"));
  for (const char* format : {"text", "jsonl"}) {
    const std::string printed = run.Tool("print", {"--space", "app", "--format", format});
    EXPECT_THAT(printed, HasSubstr("Cnul\\u0000inside"));
    EXPECT_TRUE(
        std::ranges::none_of(printed, [](char c) { return c >= 0 && c < ' ' && c != '\n'; }));
  }
}

TEST(Commands, SpecExpandsToItselfAndPlacesErrors) {
  const Outcome expanded = Startrail({"spec", "metrics"});
  EXPECT_THAT(expanded.out, HasSubstr("event InstructionStart"));
  EXPECT_EQ(Startrail({"spec", WriteScratchFile("again.sj", expanded.out)}).out, expanded.out);

  WriteScratchFile("wrong.sj", "\nevent MethodEntri {}");
  const Outcome wrong = Startrail({"spec", "wrong.sj"});
  EXPECT_EQ(wrong.exit_code, 1);
  EXPECT_THAT(wrong.err, testing::StartsWith("wrong.sj:2:7: "));

  const Outcome warned = Startrail({"spec", WriteScratchFile("old.sj", "event ArenaNew {}")});
  EXPECT_EQ(warned.exit_code, 0);
  EXPECT_THAT(warned.err, HasSubstr("ArenaNew"));
  EXPECT_THAT(warned.out, Not(HasSubstr("ArenaNew")));
}

}  // namespace
}  // namespace startrail
