// Frames that leave in ways that no instruction of theirs asks for.
#include <sched.h>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

size_t Exits(const TracedRun& run, const std::string& method, const std::string& how) {
  return Occurrences(run.Tool("print", {"--event", "MethodExit", "--method", method}),
                     "by_exception=" + how);
}

std::string OwnClassesUnder(const std::string& preset, const std::string& glob) {
  return "spec=" +
         WriteScratchFile("own.sj", "use " + preset + "; scope { include class " + glob + "; }");
}

TEST(OddExits, ThreadStop) {
  if (JdkRelease() >= 20) GTEST_SKIP() << "this JDK has no Thread.stop";
  for (const char* preset : {"calls", "metrics", "all"}) {
    SCOPED_TRACE(preset);
    const TracedRun run = TraceJava("StopThreads", OwnClassesUnder(preset, "StopThreads"));
    EXPECT_EQ(run.out, "caught 30\n") << run.err;
    EXPECT_THAT(run.Tool("check"), HasSubstr("'asynchronous-exception': 30"));
    EXPECT_EQ(Sum(run.CountsOf("StopThreads", "method"), "* work *"), 30);
    EXPECT_EQ(Exits(run, "StopThreads.work", "false"), 30);
  }
}

// Each stop may cut one path short, which then does not count.
void ExpectNoPathAfterAStop(const std::string& spec, const char* tier) {
  SCOPED_TRACE(spec + " " + tier);
  constexpr uint64_t kStops = 100;
  const TracedRun run =
      TraceJava("StopInReturns", "spec=" + WriteScratchFile("spec.sj", spec), {tier});
  run.Tool("check");
  uint64_t after_java = 0;
  uint64_t after_native = 0;
  ASSERT_TRUE(std::istringstream(run.out) >> after_java >> after_native) << run.out << run.err;
  const Counts counts = run.CountsOf("StopInReturns");
  EXPECT_LE(Sum(counts, "* down * putfield"), after_java);
  EXPECT_LE(Sum(counts, "* outside * putfield"), after_native);
  EXPECT_GE(Sum(counts, "StopInReturns * putfield") + kStops, after_java + after_native);
}

TEST(OddExits, ThreadStopCutsImpliedPathsOff) {
  if (JdkRelease() >= 20) GTEST_SKIP() << "this JDK has no Thread.stop";
  for (const char* tier : {"-Xint", "-Xbatch"}) {
    ExpectNoPathAfterAStop("use bytecode;", tier);
    ExpectNoPathAfterAStop("use bytecode; use locks;", tier);
  }
}

// The writer has queued the thread's last word long before the thread runs again.
TEST(OddExits, ThreadStopWaitsForAStarvedThread) {
  if (JdkRelease() >= 20) GTEST_SKIP() << "this JDK has no Thread.stop";
  const TracedRun run = TraceJava("StopWhileStarved " + std::to_string(sched_getcpu()) + " 4",
                                  "spec=bytecode", {"-Xint"});
  uint64_t after_calls = 0;
  ASSERT_TRUE(std::istringstream(run.out) >> after_calls) << run.out << run.err;
  const uint64_t counted = Sum(run.CountsOf("StopWhileStarved"), "* down * putfield");
  EXPECT_LE(counted, after_calls);
  EXPECT_GE(counted + 4, after_calls);
}

TEST(OddExits, AReturnThatThrows) {
  for (const std::string preset : {"calls", "bytecode"}) {
    SCOPED_TRACE(preset);
    const TracedRun run = TraceJava("ReturnLocked", "spec=" + preset);
    EXPECT_EQ(run.out, "IllegalMonitorStateException\n");
    run.Tool("check");
    EXPECT_EQ(Sum(run.CountsOf("Made", "method"), "*"), 1);
    EXPECT_EQ(Exits(run, "Made.locked", ""), 1);
    EXPECT_EQ(Exits(run, "Made.locked", "true"), 1);
    if (preset == "bytecode") {
      EXPECT_EQ(Sum(run.CountsOf("Made"), "*"), 5);
    }
  }
}

void ExpectDebuggerLeaves(const std::string& how, const std::string& output, uint64_t entries) {
  const TracedRun run{
      RunProcess(JavaCommand("DropFrame " + how + " " + AgentFlag("out=run.trail"))), "run.trail"};
  EXPECT_EQ(run.out, output) << run.err;
  EXPECT_THAT(run.Tool("check"), HasSubstr("'debugger': 1"));
  const Counts counts = run.CountsOf("DropFrame$Debuggee", "method");
  EXPECT_EQ(Sum(counts, "* inner *"), entries);
  EXPECT_EQ(Sum(counts, "* mark *"), entries);
  EXPECT_EQ(Exits(run, "DropFrame$Debuggee.inner", "false"), entries);
}

TEST(OddExits, ADebuggerPopsAFrame) { ExpectDebuggerLeaves("pop", "sum 12 runs 4\n", 4); }
TEST(OddExits, ADebuggerForcesAReturn) { ExpectDebuggerLeaves("return", "sum 110 runs 3\n", 3); }

}  // namespace
}  // namespace startrail
