// The expected costs are worked out in the programs' comments.
#include <string>

#include "tests/end_to_end/each/rows.h"

namespace startrail {
namespace {

TEST(CallCosts, AreThoseOfTheBytecode) {
  const TracedRun run = TraceJava("CallCosts");
  EXPECT_THAT(
      Columns({"report", "each", run.trace, "--method", "CallCosts.sum", "--method", "twoSums",
               "--method", "CallCosts.allocate", "--method", "lookUp", "--method",
               "CallCosts.countDown", "--method", "CallCosts.check"},
              {"method", "runs", "bytecodes", "calls", "objects", "bytes", "min_bytecodes",
               "median_bytecodes", "max_bytecodes", "thrown"}),
      ElementsAre("twoSums 3000 612000 9000 0 0 24 204 384 0",
                  "sum 6000 594000 6000 0 0 9 99 189 0",
                  "countDown 3000 147000 18000 0 0 49 49 49 0",
                  "allocate 3000 12000 3000 3000 108000 4 4 4 0",
                  "lookUp 3000 12000 3000 0 0 4 4 4 0", "check 3000 9003 3000 0 0 3 3 4 3"));
  // Each round of the initialiser's loop has 10 bytecodes.
  EXPECT_GT(EachRows({run.trace, "--method", "lookUp"})["lookUp"].loading, 1000);
  EXPECT_THAT(Columns({"report", "each", run.trace, "--annotated", "Costed"}, {"method", "runs"}),
              ElementsAre("twoSums 3000", "allocate 3000"));

  const Outcome unfinished = Startrail({"report", "each", run.trace, "--method", "CallCosts.main",
                                        "--method", "CallCosts.exit", "--method", "twoSums"});
  EXPECT_EQ(unfinished.exit_code, 0);
  EXPECT_THAT(unfinished.err, HasSubstr("2 calls did not end"));
  EXPECT_THAT(unfinished.out, Not(HasSubstr("main")));

  const Outcome no_tests = Startrail({"report", "each", run.trace, "--tests"});
  EXPECT_EQ(no_tests.exit_code, 1);
  EXPECT_THAT(no_tests.err, HasSubstr("no test or benchmark"));
}

TEST(CallCosts, OfSeveralJvmsMergeAndComeThroughAPipe) {
  const std::string scope = "include=CallCosts*";
  const std::string first = TraceJava("CallCosts", scope).trace;
  const std::string second = TraceJava("CallCosts", scope).trace;
  EXPECT_THAT(Columns({"report", "each", first, second, "--method", "twoSums"},
                      {"runs", "bytecodes", "median_bytecodes"}),
              ElementsAre("6000 1224000 204"));

  Argv piped = {"bash", "-c", R"("$@" 3>&1 >/dev/null | "$0" report each - --method twoSums)",
                BuildPath("startrail")};
  for (const std::string& word : JavaCommand("CallCosts", {AgentFlag(scope + ",out=fd:3")}))
    piped.push_back(word);
  EXPECT_THAT(OutputOf(piped), HasSubstr("3,000    612,000"));
}

TEST(CallCosts, AreTheSameAtTheJdksFirstUse) {
  STARTRAIL_NEEDS_JDK(17);
  const std::string trace = TraceJava("FirstUses", "repeatable=yes").trace;
  const std::map<std::string, EachRow> rows = EachRows({trace, "--method", "FirstUses.use*"});
  EXPECT_EQ(rows.size(), 9);
  for (const auto& [method, row] : rows) {
    EXPECT_EQ(row.least, row.most) << method;
    // Nothing is lost, and nothing counts twice. Only these two take locks.
    if (method == "useProviders" || method == "useResources") continue;
    EXPECT_EQ(OutputOf(StartrailCommand({"metrics", trace, "--under", "FirstUses." + method,
                                         "--metric", "base.instructions.value"})),
              std::to_string(row.bytecodes + row.loading) + "\n")
        << method;
  }
}

// Each has as many sums of n.
std::map<std::string, uint64_t> HandOffMethods() {
  std::map<std::string, uint64_t> sums = {
      {"byThread", 1},         {"byExecutor", 1}, {"byExecutorWithoutWaiting", 1},
      {"byTaskOfTask", 1},     {"bySchedule", 1}, {"byForkJoin", 8},
      {"byParallelStream", 4}, {"byFutures", 3},  {"byStage", 1}};
  if (JdkRelease() >= 21) sums["byVirtualThread"] = 2;
  return sums;
}

void ExpectAllHandedWork(const std::string& trace) {
  // The lambdas, and the JDK's streams.
  constexpr uint64_t kMostBesides = 2000;
  std::map<std::string, EachRow> rows = EachRows({trace, "--method", "HandOffs.by*"});
  for (const auto& [method, sums] : HandOffMethods()) {
    SCOPED_TRACE(method);
    const EachRow& row = rows[method];
    EXPECT_EQ(row.runs, 40);
    EXPECT_THAT(row.least,
                AllOf(Ge(sums * CostOfSum(1000)), Lt(sums * CostOfSum(1000) + kMostBesides)));
    EXPECT_EQ(row.most - row.least, sums * (CostOfSum(2000) - CostOfSum(1000)));
    EXPECT_EQ(row.bytecodes, 20 * (row.least + row.most));
  }
}

TEST(HandOffs, CountWithTheCallAndOtherWorkDoesNot) {
  const TracedRun run = TraceJava("HandOffs", "repeatable=yes");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  run.Tool("check");
  ExpectAllHandedWork(run.trace);

  std::map<std::string, EachRow> own =
      EachRows({run.trace, "--method", "HandOffs.by*", "--own-thread"});
  for (const char* method : {"byThread", "byExecutor", "bySchedule", "byStage"})
    EXPECT_THAT(own[method].most, AllOf(Ge(1), Lt(100))) << method;
}

TEST(EachWindow, KeepsTheWorkThatItsCallsHandOn) {
  const TracedRun run = TraceJava(
      "HandOffs",
      "spec=" + WriteScratchFile("each.sj", "use metrics; window { each: call of HandOffs.by*; }"));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  run.Tool("check");
  ExpectAllHandedWork(run.trace);
  // None of the longer sums is in it.
  EXPECT_EQ(EachRows({run.trace, "--method", "HandOffs.sum"})["sum"].most, CostOfSum(2000));
}

TEST(Repeatable, PinsWhatJavaLeavesOpenAndNothingElse) {
  const TracedRun first = TraceJava("Unordered 0", "repeatable=yes");
  EXPECT_THAT(first.out, HasSubstr("stays true, spreads true"));
  // Each thread that starts moves the JVM's own source of seeds on.
  EXPECT_EQ(TraceJava("Unordered 3", "repeatable=yes", {"-XX:+UseSerialGC"}).out, first.out);
  EXPECT_NE(TraceJava("Unordered 3", "spec=gc").out, TraceJava("Unordered 0", "spec=gc").out);
}

}  // namespace
}  // namespace startrail
