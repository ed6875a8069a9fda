// Probes pause while a window is closed. The window must hold what it would without that.
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* kRound50 = "window { during: call 50 of WarmRounds.round; }";

// Also expects the JVM to have discarded the code of the probes that often.
TracedRun TraceWarmRounds(const std::string& spec, int switches,
                          const std::string& arguments = "") {
  TracedRun run = TraceJava("WarmRounds " + arguments, "spec=" + WriteScratchFile("w.sj", spec),
                            {"-Xlog:redefine+class+load:stderr"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(Occurrences(run.err, "name=java.lang.StartrailProbes"), switches) << run.err;
  EXPECT_THAT(run.Tool("check"), Not(HasSubstr("where something was lost, a")));
  return run;
}

uint64_t Calls(const TracedRun& run, const std::string& method) {
  return Sum(run.CountsOf("WarmRounds", "method"), "WarmRounds " + method + " *");
}

// But for the thread that runs at the edges.
Counts OrderedWork(const TracedRun& run) {
  Counts counts = run.CountsOf("WarmRounds");
  std::erase_if(counts, [](const auto& row) { return row.first.starts_with("WarmRounds spin"); });
  return counts;
}

std::string MethodsAt(const TracedRun& run, const std::string& place, const std::string& thread) {
  return run.Tool("stack", {"--at", place, "--thread", thread, "--format", "tsv"});
}

TEST(Pause, EndsAtACallWithTheStackOfEveryThread) {
  for (const std::string preset : {"metrics", "calls"}) {
    SCOPED_TRACE(preset);
    const TracedRun run = TraceWarmRounds("use " + preset + ";" + kRound50, 2);
    EXPECT_EQ(Calls(run, "leaf"), 3000);
    EXPECT_EQ(Calls(run, "woken"), 2);
    EXPECT_THAT(MethodsAt(run, "WarmRounds.leaf", "main"),
                ContainsRegex("\tleaf\t.*\twork\t.*\tround\t.*\t<clinit>\t.*\tmain\t"));
    EXPECT_THAT(MethodsAt(run, "WarmRounds.leaf", "server"),
                ContainsRegex("\twork\t.*\tserve\t.*Thread\trun\t"));
    EXPECT_THAT(MethodsAt(run, "end", "idler"), ContainsRegex("\tsleep.*\tidles\t"));
  }
}

// Probes do not pause if the trace would show that code is compiled anew.
TEST(Pause, LeavesTheInstructionsOfAWindowAsTheyAre) {
  const std::string spec = "use bytecode; window { start: call 50 of WarmRounds.round; }";
  const TracedRun paused = TraceWarmRounds(spec, 1);
  EXPECT_EQ(Calls(paused, "leaf"), 3000 + 10 * 300);
  EXPECT_EQ(Calls(paused, "woken"), 3);
  const Counts counts = OrderedWork(paused);
  EXPECT_TRUE(
      SameCounts(counts, OrderedWork(TraceWarmRounds(spec + "event CompiledMethodLoad {}", 0))));
}

TEST(Pause, EndsAheadOfATime) {
  const TracedRun run = TraceWarmRounds(
      "use metrics; scope { include class WarmRounds*; } window { start: 7s; }", 1, "9000");
  EXPECT_EQ(Calls(run, "leaf"), 3000 + 10 * 300);
  EXPECT_EQ(Calls(run, "woken"), 3);
}

TEST(Pause, CountsCallsForTheStopToo) {
  const TracedRun run = TraceWarmRounds(
      "use calls; window { start: return 50 of WarmRounds.round; stop: call 105 of "
      "WarmRounds.work; }",
      2);
  EXPECT_EQ(Calls(run, "leaf"), 2 * 300);
}

TEST(Pause, EndsWhenAVirtualThreadRuns) {
  STARTRAIL_NEEDS_JDK(21);
  const std::string spec = "use metrics; window { start: call 400 of VirtualCounts.repeat; }";
  const TracedRun run = TraceJava("VirtualCounts", "spec=" + WriteScratchFile("w.sj", spec));
  run.Tool("check");
  EXPECT_EQ(Sum(run.CountsOf("VirtualCounts", "method"), "* repeat *"), 2 + 40 * 41 / 2 - 399);
}

TEST(Pause, CanFollowAWindowThatIsOpenFromTheStart) {
  const TracedRun run =
      TraceWarmRounds("use bytecode; window { stop: return 2 of WarmRounds.round; }", 1);
  EXPECT_EQ(Calls(run, "leaf"), 2 * 60'000);
}

}  // namespace
}  // namespace startrail
