// spec=counts, and other specs whose code events are all counted.
#include <csignal>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/sanitizer.h"
#include "tests/end_to_end/output/rounds.h"
#include "tests/end_to_end/same_results.h"

namespace startrail {
namespace {

using testing::HasSubstr;
using testing::Not;

void ExpectOnlyCounters(const TracedRun& run) {
  const std::string info = run.Tool("info");
  EXPECT_THAT(info, Not(HasSubstr("checked")));
  EXPECT_THAT(info, HasSubstr("lost: nothing"));
  EXPECT_THAT(info, testing::ContainsRegex("flow words +0\n"));
}

TEST(Counters, GiveWhatTheFlowGives) {
  for (const char* program : {"ClassInitialisers", "HiddenAllocations", "MetricControl"}) {
    SCOPED_TRACE(program);
    const TracedRun counted = TraceJava(program, "spec=counts");
    ExpectOnlyCounters(counted);
    counted.Tool("check");
    std::set<std::string> lacking = ExpectSameResults(counted, TraceJava(program));
    EXPECT_GT(std::erase_if(lacking, [](const auto& name) { return name.starts_with("polym"); }),
              0);
    EXPECT_THAT(lacking,
                testing::ElementsAre("control.branchChangeRate.value", "control.callDepth.value",
                                     "control.maxCallDepth.value"));
  }
}

TEST(Counters, CountThePathThatWaitsForAnInitialiserThatExits) {
  const TracedRun run = TraceJava("ExitWhileInitialising", "spec=counts");
  EXPECT_EQ(run.exit_code, 5);
  EXPECT_TRUE(SameCounts(run.CountsOf("ExitWhileInitialising"),
                         OracleCounts("ExitWhileInitialising", "ExitWhileInitialising")));
}

// Past 256 threads, the probes store words instead.
TEST(Counters, AreExactWithRacingThreads) {
  for (const uint64_t threads : {8, 300}) {
    const TracedRun run = TraceJava("GrowingCrowd " + std::to_string(threads), "spec=counts");
    Counts calls = run.CountsOf("GrowingCrowd", "method");
    EXPECT_EQ(calls["GrowingCrowd onMain (I)I"], threads * 50'000);
    EXPECT_EQ(calls["GrowingCrowd inCrowd (I)I"], threads * 40'000);
    const std::string of_one = run.Tool("counts", {"--by", "method", "--thread", "Thread-7"});
    EXPECT_EQ(ParseCounts(of_one, "GrowingCrowd")["GrowingCrowd inCrowd (I)I"], 40'000);
    EXPECT_EQ(Mentions(run.Tool("info"), "more than 256 threads"), threads > 256);
    EXPECT_THAT(run.Tool("info"), HasSubstr("lost: nothing"));
  }
}

// A thread without counters would have no ring either, and so fault at each word of a flow.
TEST(Counters, ReachTheThreadsThatTheJvmStarts) {
  const TracedRun run = TraceJava("JvmThreads", "spec=counts");
  ExpectOnlyCounters(run);
  const std::string table = run.Tool("counts", {"--by", "method", "--thread", "Finalizer"});
  EXPECT_EQ(ParseCounts(table, "JvmThreads")["JvmThreads finalize ()V"], 100);
}

TEST(Counters, TellVirtualThreadsApart) {
  STARTRAIL_NEEDS_JDK(21);
  const TracedRun run = TraceJava("VirtualCounts", "spec=counts");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const auto steps_of = [&](const std::string& threads) {
    const std::string table = run.Tool("counts", {"--by", "method", "--thread", threads});
    return ParseCounts(table, "VirtualCounts")["VirtualCounts step (I)I"];
  };
  EXPECT_EQ(steps_of("main"), 2 * 3'000'000);
  EXPECT_EQ(steps_of("virtual-*"), 1000 * (40 * 41 / 2));
  EXPECT_EQ(steps_of("virtual-17"), 17 * 1000);
}

TEST(Counters, GoPastFourBillion) {
  const TracedRun run = TraceJava("LongCount", "spec=counts");
  EXPECT_EQ(Sum(run.CountsOf("LongCount"), "LongCount main * lxor"), (uint64_t{1} << 32) + 5);
}

TEST(Counters, SurviveAKill) {
  Process program(Rounds("spec=counts,out=run.trail", "10000 wait"));
  ASSERT_TRUE(program.WaitForOutput("done"));
  // The worker's counts came with its end, but main lives on.
  ASSERT_TRUE(program.WaitUntil([] {
    return ParseCounts(RunProcess(CountCalls("run.trail")).out, "Rounds")[kOnMain] == 150'000;
  }));
  program.Signal(SIGKILL);
  program.Wait();
  ExpectAllCalls(RunProcess(CountCalls("run.trail")), /*exit_code=*/3);
}

TEST(CountersOnce, ComeFromWordsWhereThereCanBeNoTables) {
  ExpectUndisturbed(RunProcess(Rounds("spec=counts,checked,split=100k,out=checked.trail")));
  ExpectAllCalls(RunProcess(CountCalls("checked.0001.trail")));

  if (SanitizerLibrary() != nullptr) return;  // it needs terabytes of address space
  const Argv limited = InShell("ulimit -v 400000000;", Rounds("spec=counts,out=limited.trail"));
  ExpectUndisturbed(RunProcess(limited));
  ExpectAllCalls(RunProcess(CountCalls("limited.trail")));
  EXPECT_THAT(Startrail({"info", "limited.trail"}).out, HasSubstr("address space is limited"));
}

TEST(CountersOnce, KeepToAWindowAndMixWithRecordedEvents) {
  const std::string window =
      "window { start: call 2 of Rounds.round; stop: return 3 of Rounds.round; }";
  for (const std::string& more : {window, window + "use calls;", window + "use bytecode;"}) {
    SCOPED_TRACE(more);
    const std::string spec = WriteScratchFile("mixed.sj", "use counts;" + more);
    const TracedRun run = TraceJava("Rounds 100", "spec=" + spec);
    EXPECT_EQ(run.CountsOf("Rounds", "method")[kOnWorker], 3 * 500);
    EXPECT_EQ(Sum(run.CountsOf("Rounds"), "Rounds onMain * return"), 500);
    EXPECT_THAT(run.Tool("counts", {"--by", "allocation"}), HasSubstr("Rounds$Item\t500\t"));
  }
}

TEST(CountersOnce, ServeEverySpecWhoseCodeEventsAreCounted) {
  const std::string spec = WriteScratchFile("totals.sj", R"(
      event MethodEntry* { counted: yes; } event ObjectAlloc { counted: yes; }
      scope { include method Rounds.onMain; })");
  const TracedRun run = TraceJava("Rounds 100000", "spec=" + spec);
  ExpectOnlyCounters(run);
  for (const std::string event : {"MethodEntry", "MethodEntry2", "ObjectAlloc"}) {
    EXPECT_THAT(run.Tool("info"), testing::ContainsRegex(event + " +1,500,000 \\(counted"));
  }
}

TEST(CountersOnce, SayWhyTheyCannotAnswer) {
  const TracedRun run = TraceJava("Hello", "spec=counts");
  for (const Argv& command : std::vector<Argv>{{"report", "flat", run.trace},
                                               {"report", "polymorphism", run.trace},
                                               {"export", "pprof", run.trace, "-o", "x.pb.gz"},
                                               {"stack", run.trace, "--at", "Hello.main"},
                                               {"counts", run.trace, "--under", "Hello.main"}}) {
    const Outcome refused = Startrail(command);
    EXPECT_EQ(refused.exit_code, 1) << command[0];
    EXPECT_THAT(refused.err, HasSubstr("counts, which have no order or receivers")) << command[0];
  }
  const Outcome stepped = RunProcess(JavaCommand("Hello", {AgentFlag("spec=counts,engine=step")}));
  EXPECT_NE(stepped.exit_code, 0);
  EXPECT_THAT(stepped.err, HasSubstr("engine=step has no paths to count"));
}

}  // namespace
}  // namespace startrail
