// Heap use, cause and kind at each collection, against the JVM's own log.
#include <algorithm>

#include "tests/end_to_end/events/records.h"
#include "tests/end_to_end/harness/sanitizer.h"

namespace startrail {
namespace {

struct Collections {
  std::vector<Fields> pauses;
  std::vector<Fields> untraced;
  std::string log;
};

Collections Churn(Argv flags) {
  const std::string log = NewScratchPath(".log");
  flags.insert(flags.begin(), {"-XX:+UnlockExperimentalVMOptions", "-Xms8m", "-Xmx160m",
                               "-Xlog:gc,gc+phases:file=" + log + ":none"});
  const TracedRun run = TraceJava("HeapChurn", "spec=gc", flags);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  run.Tool("check");
  // A missing detail of collections is no reason to warn of untraced code.
  EXPECT_EQ(RunProcess(StartrailCommand({"print", run.trace, "--event", "GCStart"})).err, "");
  return {Records(run.trace, "GCFinish"), Records(run.trace, "Untraced"), ReadFile(log)};
}

int64_t Megabytes(const Fields& pause, const char* field) {
  return std::stoll(pause.at(field)) >> 20;
}

std::string KindInLog(const std::string& word) {
  if (word == "Young") return "young";
  return word == "Full" ? "full" : "concurrent";
}

// With `allocates`, a pause may hold two collections and then the allocation that had failed.
void ExpectWhatTheLogSays(const std::string& flag, bool allocates) {
  const Collections run = Churn({flag});
  const auto lines = Matches(run.log, R"(Pause (\w+)(.*) (\d+)M->(\d+)M\((\d+)M\))");
  ASSERT_GT(lines.size(), 5);
  size_t next = 0;
  for (const Fields& pause : run.pauses) {
    const bool both = pause.at("kind") == "young+full";
    const auto& first = lines.at(next);
    const auto& last = lines.at(both ? next + 1 : next);
    next += both ? 2 : 1;
    SCOPED_TRACE(first[0]);
    if (both) {
      EXPECT_NE(first[1], last[1]);
    } else {
      EXPECT_EQ(pause.at("kind"), KindInLog(first[1]));
    }
    const std::string& cause = pause.at("cause");
    // Parallel gives this cause to the full collection that it chooses for a failed allocation.
    const std::string logged = first[2] == " (Ergonomics)" ? " (Allocation Failure)" : first[2];
    EXPECT_TRUE(cause.empty() ? logged.empty() : logged.ends_with("(" + cause + ")")) << cause;
    // On JDK 11, Serial logs the young collection around the full one.
    const bool nested = both && first[1] == "Full";
    EXPECT_EQ(Megabytes(pause, "used_before"), std::stoll((nested ? last : first)[3]));
    if (allocates && cause != "System.gc()") continue;
    EXPECT_EQ(Megabytes(pause, "used_object_space"), std::stoll(last[4]));
    EXPECT_EQ(Megabytes(pause, "total_object_space"), std::stoll(last[5]));
  }
  EXPECT_EQ(next, lines.size());
  EXPECT_TRUE(run.untraced.empty());
}

TEST(GcDetails, G1) { ExpectWhatTheLogSays("-XX:+UseG1GC", false); }
TEST(GcDetails, Serial) { ExpectWhatTheLogSays("-XX:+UseSerialGC", JdkRelease() < 25); }
TEST(GcDetails, Parallel) { ExpectWhatTheLogSays("-XX:+UseParallelGC", JdkRelease() < 25); }

// These collectors log no sizes for a pause, so the sizes follow from the program and its flags.
Collections ExpectConcurrentCycles(Argv flags, const std::string& kind) {
  flags.push_back("-Xms160m");
  Collections run = Churn(flags);
  EXPECT_EQ(run.pauses.size(), Matches(run.log, R"(Pause .*\dms)").size());
  const auto asked = std::ranges::find_if(
      run.pauses, [](const Fields& pause) { return pause.at("cause") == "System.gc()"; });
  if (asked == run.pauses.end()) {
    ADD_FAILURE() << "no pause has the cause System.gc()";
    return run;
  }
  EXPECT_GE(Megabytes(*asked, "used_before"), 18);  // 1,497 small arrays and 3 big ones
  EXPECT_LT(Megabytes(run.pauses.back(), "used_object_space"), 12);
  EXPECT_EQ(run.pauses.back().at("kind"), kind);
  for (const Fields& pause : run.pauses) EXPECT_EQ(Megabytes(pause, "total_object_space"), 160);
  return run;
}

TEST(GcDetails, Z) {
  STARTRAIL_NEEDS_ZGC();
  const Argv flags = {"-XX:+UseZGC", "-XX:-UseNUMA"};
  EXPECT_TRUE(ExpectConcurrentCycles(flags, "concurrent").untraced.empty());
  if (JdkRelease() == 21) ExpectConcurrentCycles({flags[0], "-XX:+ZGenerational"}, "concurrent");
}

TEST(GcDetails, ShenandoahHasNoKindAndSaysSo) {
  if (RunProcess({JdkTool("java"), "-XX:+UseShenandoahGC", "-version"}).exit_code != 0) {
    GTEST_SKIP() << "this JDK was built without Shenandoah";
  }
  const Collections run = ExpectConcurrentCycles({"-XX:+UseShenandoahGC"}, "");
  ASSERT_EQ(run.untraced.size(), 1);
  EXPECT_EQ(run.untraced[0].at("reason"), "gc-kind");
}

TEST(GcDetails, WithoutCountersTheCauseIsUntracedAndSizesRemain) {
  const Collections run = Churn({"-XX:+UseG1GC", "-XX:-UsePerfData"});
  ASSERT_EQ(run.untraced.size(), 1);
  EXPECT_EQ(run.untraced[0].at("reason"), "gc-cause");
  const auto lines = Matches(run.log, R"((\d+)M\))");
  ASSERT_EQ(run.pauses.size(), lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    EXPECT_EQ(run.pauses[i].at("cause") + run.pauses[i].at("kind"), "");
    EXPECT_EQ(Megabytes(run.pauses[i], "total_object_space"), std::stoll(lines[i][1]));
  }
}

TEST(GcDetails, AnUnknownCollectorIsUntraced) {
  if (JdkRelease() > 13) GTEST_SKIP() << "needs a JDK with CMS";
  const Collections run = Churn({"-XX:+UseConcMarkSweepGC"});
  ASSERT_EQ(run.untraced.size(), 2);
  EXPECT_EQ(run.untraced[0].at("reason"), "gc-heap-use");
  EXPECT_EQ(run.pauses.at(0).at("total_object_space"), "0");
}

TEST(GcDetails, ACollectionForAHistogramIsRecordedOrNotedAsLost) {
  for (const char* collector : {"-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"}) {
    SCOPED_TRACE(collector);
    const std::string trace = NewScratchPath(".trail");
    const std::string log = NewScratchPath(".log");
    Process java(JavaCommand(
        "HeapHolder", {collector, "-Xlog:gc:file=" + log, AgentFlag("spec=gc,out=" + trace)}));
    ASSERT_TRUE(java.WaitForOutput("ready"));
    ASSERT_EQ(
        RunProcess({JdkTool("jcmd"), std::to_string(java.pid()), "GC.class_histogram"}).exit_code,
        0);
    java.Wait();
    const size_t logged = Matches(ReadFile(log), R"(Pause \w+ .Heap Inspection)").size();
    ASSERT_GT(logged, 0);
    size_t told = 0;
    for (const Fields& pause : Records(trace, "GCFinish")) {
      if (pause.at("cause").starts_with("Heap Inspection"))
        told += pause.at("kind") == "young+full" ? 2 : 1;
    }
    for (const Fields& lost : Records(trace, "Lost")) told += std::stoul(lost.at("count"));
    EXPECT_EQ(told, logged);
  }
}

}  // namespace
}  // namespace startrail
