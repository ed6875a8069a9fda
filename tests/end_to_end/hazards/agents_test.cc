// Other agents see the original classes, and the trace has the code that they made of them.

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

constexpr const char* kNewClassFiles = "-Dnet.bytebuddy.experimental=true";
constexpr const char* kAttachSelf = "-Djdk.attach.allowAttachSelf=true";

std::string JavaAgent(const std::string& options) {
  return "-javaagent:" + BuildPath("java/company.jar=") + options;
}

// Gives those counts.
Counts ExpectOracleCountsInBothOrders(const std::string& program, const std::string& agent,
                                      const std::string& class_prefix, const std::string& output) {
  Counts expected = OracleCounts(program, class_prefix, {kNewClassFiles, agent});
  const std::string ours = AgentFlag("spec=metrics,out=run.trail");
  for (const Argv& flags : {Argv{kNewClassFiles, agent, ours}, Argv{kNewClassFiles, ours, agent}}) {
    const TracedRun run{RunProcess(JavaCommand(program, flags)), "run.trail"};
    EXPECT_EQ(run.out, output) << run.err;
    run.Tool("check");
    EXPECT_TRUE(SameCounts(run.CountsOf(class_prefix), expected)) << flags[1];
  }
  return expected;
}

TEST(Agents, ByteBuddyInBothOrders) {
  const Counts counts = ExpectOracleCountsInBothOrders("Advised", JavaAgent("Advised:"),
                                                       "Advised$Shop", "sum 25 exits 10\n");
  EXPECT_EQ(Sum(counts, "* price * imul"), 4);
}

TEST(Agents, AdviceOfEveryShape) {
  for (const std::string shape : {"enter", "exit", "skip", "pad40"}) {
    SCOPED_TRACE(shape);
    ExpectOracleCountsInBothOrders("LateAdvice", JavaAgent("LateAdvice:" + shape),
                                   "LateAdvice$Target", shape == "skip" ? "sum 43\n" : "sum 95\n");
  }
}

// The old version's frame sets off an initialiser, which must find its place in that version.
TEST(Agents, ByteBuddyRetransformsARunningClass) {
  const TracedRun run = TraceJava("Advised late", "spec=bytecode", {kNewClassFiles, kAttachSelf});
  EXPECT_EQ(run.out, "sum 25 exits 10\n") << run.err;
  run.Tool("check");
  const Counts entries = run.CountsOf("Advised$Shop", "method");
  EXPECT_EQ(Sum(entries, "* run *"), 1);
  EXPECT_EQ(Sum(entries, "* price *"), 10);
  const Counts counts = run.CountsOf("Advised$Shop");
  EXPECT_EQ(Sum(counts, "* run * getstatic"), 1);
  EXPECT_EQ(Sum(counts, "* price * imul"), 4);
}

TEST(Agents, JUnitWithMockitosInlineMocks) {
  const TracedRun run = TraceJava("MockedTests", "spec=metrics", {kNewClassFiles, kAttachSelf});
  EXPECT_EQ(run.out, "passed 3\n") << run.err;
  run.Tool("check");
  const Counts counts = run.CountsOf("MockedTests$Price");
  EXPECT_EQ(Sum(counts, "* of * imul"), 5);
  // The oracle must come last, so here Mockito finds its agent loaded and does not attach.
  const Argv mockito_first = {kNewClassFiles,
                              "-javaagent:" STARTRAIL_JAR_DIR "/byte-buddy-agent.jar"};
  EXPECT_TRUE(SameCounts(counts, OracleCounts("MockedTests", "MockedTests$Price", mockito_first)));
  EXPECT_THAT(run.Tool("info"), HasSubstr("lost: nothing"));
}

TEST(Agents, CannotSeeOrRetransformTheProbes) {
  const std::string jars = JavaCommand("HookEverything", {}).rbegin()[1];
  const TracedRun run =
      TraceJava("HookEverything", "spec=bytecode",
                {"-Xbootclasspath/a:" + jars, JavaAgent("HookEverything:java.lang.S")});
  EXPECT_EQ(run.out, "hooked true, work 4950\n") << run.err;
  run.Tool("check");
  EXPECT_EQ(Sum(run.CountsOf("HookEverything", "method"), "* work *"), 100);
  // Those of the redefined String classes have their probes still.
  EXPECT_THAT(run.Tool("info", {"--all"}), Not(HasSubstr("java.lang.StringLatin1.")));
}

TEST(Agents, AFlightRecordingLeavesTheTraceValid) {
  STARTRAIL_NEEDS_JDK(25);
  const TracedRun run =
      TraceJava("Hello", "spec=bytecode", {"-XX:StartFlightRecording=filename=run.jfr"});
  EXPECT_THAT(run.Tool("check"), HasSubstr("JFR has replaced its code"));
  EXPECT_EQ(Sum(run.CountsOf("Hello"), "*"), 4);
}

TEST(Agents, AdviceOnAJfrEventClassIsReported) {
  const std::string jars = JavaCommand("HookEverything", {}).rbegin()[1];
  const TracedRun run = TraceJava(
      "HookEverything", "spec=bytecode",
      {"-Xbootclasspath/a:" + jars, "-Dload=jdk.jfr.Event", JavaAgent("HookEverything:jdk.jfr.")});
  EXPECT_EQ(run.out, "hooked false, work 4950\n") << run.err;
  EXPECT_THAT(run.Tool("info", {"--all"}), HasSubstr("jdk.jfr.Event: it was redefined with its"));
}

TEST(Agents, NoStackTraceShowsTheProbes) {
  for (const char* tier : {"-Xint", "-XX:TieredStopAtLevel=3"}) {
    const std::string spec =
        WriteScratchFile("own.sj", "use bytecode; scope { include class PeekAtStacks; }");
    EXPECT_EQ(TraceJava("PeekAtStacks", "spec=" + spec, {tier}).out, "ok\n") << tier;
  }
}

void ExpectUntracedSizes(Argv flags) {
  flags.insert(flags.end(),
               {JavaAgent("GrownObjects:"), "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"});
  const std::string untraced = RunProcess(JavaCommand("GrownObjects", flags)).out;
  ASSERT_EQ(LinesOf(untraced).size(), 4);
  const std::string worker = LinesOf(untraced)[1];
  const std::string row = "\nGrownObjects$Worker\t1\t" + worker.substr(0, worker.find(' '));
  for (const std::string preset : {"alloc", "lifetimes"}) {
    const TracedRun run = TraceJava("GrownObjects", "heapdump=exit,spec=" + preset, flags);
    EXPECT_EQ(run.out, untraced);
    EXPECT_THAT(run.Tool("counts", {"--by", "allocation"}), HasSubstr(row + "\n"));
    EXPECT_THAT(run.Tool("heap"), HasSubstr(row + "\t"));
  }
}

TEST(Sizes, LeaveOutTheAddedFields) {
  ExpectUntracedSizes({});
  ExpectUntracedSizes(JdkRelease() >= 25
                          ? Argv{"-XX:+UseCompactObjectHeaders", "-XX:ObjectAlignmentInBytes=16"}
                          : Argv{"-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=32"});
}

}  // namespace
}  // namespace startrail
