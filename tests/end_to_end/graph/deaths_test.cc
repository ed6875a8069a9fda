// The lifetimes are those in the comments of Deaths.java, for compressed references.
#include <gmock/gmock.h>

#include "tests/end_to_end/graph/graph_runs.h"

namespace startrail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// By method.
std::map<std::string, NamedRow> BoxesOf(const TracedRun& run, const Argv& options = {}) {
  std::map<std::string, NamedRow> boxes;
  for (NamedRow& row : ReportRows("deaths", run, options)) {
    if (row["allocated"] == "Deaths$Box" || row["allocated"] == "Deaths$Outer")
      boxes[row["method"]] = row;
  }
  return boxes;
}

void ExpectLifetimesOfSource(const TracedRun& run) {
  std::map<std::string, NamedRow> boxes = BoxesOf(run);
  const std::map<std::string, int> lifetimes = {{"inStatic", 7000},
                                                {"inInherited", 3000},
                                                {"inCycle", 4000},
                                                {"beforeSuper", 6000},
                                                {"copied", 5000},
                                                {"copiedByHandle", 8000},
                                                {"cloned", 3016},
                                                {"swapped", 9000},
                                                {"reflected", 2000},
                                                {"inReflectedArray", 3000},
                                                {"inNativeField", 4000},
                                                {"inNativeStatic", 5000},
                                                {"inNativeArray", 6000},
                                                {"inGlobal", 7000},
                                                {"weak", 0},
                                                {"hashed", 4000},
                                                {"locked", 3000},
                                                {"copiedByJni", 2000},
                                                {"setByJni", 2000},
                                                {"copiedByReflection", 2000},
                                                {"setByReflection", 2000},
                                                {"setByHandle", 2000},
                                                {"putByReflection", 2000},
                                                {"putByJni", 2000},
                                                {"putByHandle", 2000}};
  for (const auto& [method, lifetime] : lifetimes) {
    EXPECT_EQ(boxes[method]["median_lifetime"], std::to_string(lifetime)) << method;
    EXPECT_EQ(boxes[method]["died"], "5") << method;
  }
  const auto figures = [&](const char* method) {
    NamedRow& row = boxes[method];
    return std::vector{row["count"],           row["died"],         row["mean_lifetime"],
                       row["median_lifetime"], row["max_lifetime"], row["mean_drag"]};
  };
  EXPECT_THAT(figures("temporary"), ElementsAre("500", "500", "4500", "4000", "9000", "0"));
  EXPECT_THAT(figures("inStatic"), ElementsAre("5", "5", "7000", "7000", "7000", "5000"));
  EXPECT_THAT(figures("hashed"), ElementsAre("5", "5", "4000", "4000", "4000", "0"));
  for (const char* method : {"longAgo", "held"})
    EXPECT_THAT(figures(method), ElementsAre("5", "5", "5000", "5000", "5000", "3000")) << method;
  for (const char* method : {"forEver", "forEverIndirectly", "another"})
    EXPECT_THAT(figures(method), ElementsAre("1", "0", "", "", "", "")) << method;
}

TEST(Deaths, AreThoseOfTheSource) {
  const TracedRun run = TraceDeaths();
  run.Tool("check");
  ExpectLifetimesOfSource(run);
  std::map<std::string, std::string> died;
  for (NamedRow& row : ReportRows("deaths", run)) {
    if (row["allocated"] == "Deaths$Refusing") died[row["method"]] = row["died"];
  }
  EXPECT_EQ(died, (decltype(died){{"aroundUnborn", "0"}, {"unborn", "1"}}));
}

TEST(Deaths, AreTheSameForEachCollectorAndHeap) {
  const auto own_rows = [](const Argv& flags) {
    return ReportRows("deaths", TraceDeaths(flags), {"--app", "Deaths", "--space", "app"});
  };
  const auto of_boxes = [](std::vector<NamedRow> rows) {
    std::erase_if(rows, [](NamedRow& row) { return !row["allocated"].starts_with("Deaths$"); });
    // What the first round loads and links has the hashes of another run.
    for (NamedRow& row : rows) {
      for (const char* column : {"mean_lifetime", "max_lifetime", "mean_drag"}) row.erase(column);
    }
    return rows;
  };
  const std::vector<NamedRow> first = of_boxes(own_rows({"-XX:+UseSerialGC", "-Xmn1m"}));
  EXPECT_GT(first.size(), 20);
  EXPECT_EQ(of_boxes(own_rows({"-XX:+UseSerialGC", "-Xmn256m"})), first);
  EXPECT_EQ(of_boxes(own_rows({"-XX:+UseG1GC", "-Xmx12m"})), first);
}

TEST(Deaths, AreTheSameBesideEveryOtherProbe) {
  WriteScratchFile("both.sj", "use graph; use lifetimes; use metrics; use locks;");
  ExpectLifetimesOfSource(
      TraceDeaths({"-Xcheck:jni", "-Dsun.reflect.noInflation=true"}, "spec=both.sj"));
}

TEST(Deaths, HaveCurvesAndMetricsAndCanBeChosen) {
  WriteScratchFile("calls.sj", "use graph; use calls;");
  const TracedRun run = TraceDeaths({}, "spec=calls.sj");
  std::vector<std::pair<std::string, std::string>> curve;
  for (NamedRow& row : ReportRows("deaths", run, {"--survival"})) {
    if (row["method"] == "temporary") curve.emplace_back(row["age"], row["alive"]);
  }
  EXPECT_EQ(curve, (decltype(curve){{"0", "450"},
                                    {"1024", "400"},
                                    {"2048", "350"},
                                    {"4096", "250"},
                                    {"8192", "50"},
                                    {"16384", "0"}}));
  EXPECT_EQ(BoxesOf(run, {"--under", "Deaths.inStatic"}).size(), 1);
  EXPECT_EQ(BoxesOf(run, {"--under", "inStatic"})["inStatic"]["median_lifetime"], "7000");
  // The 8th call has 7 as its argument, and so has the 108th, in the second round.
  const auto at = [&](const Argv& options) {
    std::map<std::string, NamedRow> boxes = BoxesOf(run, options);
    EXPECT_EQ(boxes.size(), 1);
    return std::tuple(boxes["temporary"]["count"], boxes["temporary"]["max_lifetime"]);
  };
  for (const char* place : {"Deaths.temporary#8", "temporary#108"})
    EXPECT_THAT(at({"--at", place}), testing::FieldsAre("1", "7000")) << place;
  EXPECT_THAT(at({"--at", "Deaths.all#2", "--under", "temporary"}),
              testing::FieldsAre("100", "9000"));
  // The Box, and the eight arrays that are spent, which die at once.
  const auto metric = [&](const char* name) {
    return std::stod(run.Tool("metrics", {"--under", "inStatic", "--metric", name}));
  };
  EXPECT_NEAR(metric("objects.appExactLifetime.value"), 7000.0 / 9, 0.01);
  EXPECT_NEAR(metric("objects.appDrag.value"), 5000.0 / 9, 0.01);
}

TEST(GraphInput, IsRefusedWithTheReason) {
  const TracedRun other = TraceJava("Hello", "spec=alloc");
  for (const Argv& command : {Argv{"report", "deaths", other.trace},
                              {"report", "cache", other.trace},
                              {"export", "gctrace", other.trace, "-o", "out.txt"}}) {
    const Outcome tool = Startrail(command);
    EXPECT_EQ(tool.exit_code, 1);
    EXPECT_THAT(tool.err, HasSubstr("spec=graph"));
  }
  EXPECT_THAT(TraceJava("Hello", "spec=graph,include=Hello").err, HasSubstr("no scope"));
  EXPECT_THAT(TraceJava("Hello", "spec=graph,engine=step").err, HasSubstr("probe engine"));
  EXPECT_THAT(TraceJava("Hello", "spec=graph,repeatable=yes").err, HasSubstr("identity hashes"));
}

TEST(GraphInput, ThatIsCutGivesWhatItHas) {
  const std::string whole = ReadFile(TraceDeaths({}, "spec=graph,compress=none").trace);
  WriteScratchFile("cut.trail", whole.substr(0, whole.size() * 9 / 10));
  const Outcome tool = Startrail({"report", "deaths", "cut.trail"});
  EXPECT_EQ(tool.exit_code, 3) << tool.err;
  EXPECT_THAT(tool.out, HasSubstr("Exact lifetimes"));
}

}  // namespace
}  // namespace startrail
