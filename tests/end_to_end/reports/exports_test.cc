// Reads each export of programs/Profiled.java with the tool that it is for.
#include <regex>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

// As Graphviz reads them: "caller callee calls", or "caller callee dashed".
std::vector<std::string> EdgesIn(const std::string& graph) {
  EXPECT_THAT(OutputOf({"dot", "-Tsvg", graph}), HasSubstr("</svg>"));
  const std::string text = OutputOf(
      {"gvpr",
       R"(E { printf("%s|%s|%s%s\n", tail.label, head.label, $.label, aget($, "style")); })",
       graph});
  const std::regex noise(R"(\\n(\d|never)[^|]*|\([^|]*?\)|Profiled(\\n(?!\d)|\$)| )");
  return LinesOf(
      std::regex_replace(std::regex_replace(text, noise, ""), std::regex(R"(\\n)"), "."));
}

TEST(Exports, Dot) {
  const std::string trace = TraceProfiled();
  const std::vector<std::string> taken = EdgesIn(Export("dot", trace));
  EXPECT_THAT(taken, IsSupersetOf({"heavy|leaf|10", "light|leaf|1", "down|down|5",
                                   "measure|Square.area|3", "measure|Circle.area|2"}));
  std::vector<std::string> never = EdgesIn(Export("dot", trace, {"--may-call", "--space", "app"}));
  std::erase_if(never,
                [&](const std::string& edge) { return std::ranges::count(taken, edge) != 0; });
  EXPECT_THAT(never, UnorderedElementsAre("measure|Star.area|dashed", "main|unused|dashed",
                                          "main|NeverLoaded.help|dashed"));
  EXPECT_THAT(EdgesIn(Export("dot", trace, {"--max-nodes", "3"})),
              UnorderedElementsAre("main|classify|6", "main|heavy|1"));
  EXPECT_THAT(EdgesIn(Export("dot", trace, {"--min-share", "20%"})),
              UnorderedElementsAre("main|classify|6", "main|heavy|1"));
  // Three calls of area, and a constructor.
  EXPECT_THAT(EdgesIn(Export("dot", trace, {"--merge", "class"})), Contains("Profiled|Square|4"));
  EXPECT_THAT(EdgesIn(Export("dot", trace, {"--merge", "package"})), testing::SizeIs(1));
}

TEST(Exports, DotHasOneNodeForAMethodOfManyLoaders) {
  const std::string trace = TraceOnly("PluginLoaders 200", "PluginLoaders$*", "use calls;");
  EXPECT_THAT(EdgesIn(Export("dot", trace, {"--may-call"})),
              IsSupersetOf({"PluginLoaders$Plugin.run|PluginLoaders$Base.step|200",
                            "PluginLoaders$Plugin.run|PluginLoaders$Base.spare|dashed",
                            "PluginLoaders$Plugin.run|PluginLoaders$Plugin.spare|dashed"}));
}

TEST(Exports, PerfettoGoesOnWithDeepCallsOnMoreTracks) {
  const std::string trace =
      TraceOnly("DeepCalls 1100", "DeepCalls*",
                "use calls; event MethodEntry { time: yes; } event MethodExit { time: yes; }");
  std::map<std::string, int> counts;
  std::vector<std::pair<uint64_t, uint64_t>> downs;  // in the order of their ends
  for (const Slice& slice : DecodePerfetto(Export("perfetto", trace))) {
    if (slice.stack.ends_with("down(int)")) downs.emplace_back(slice.start, slice.end);
    if (slice.stack.starts_with("DeepCalls")) ++counts[slice.track];
  }
  using testing::Pair;
  EXPECT_THAT(counts, ElementsAre(Pair("main:", 501), Pair("main:calls from depth 1001", 101),
                                  Pair("main:calls from depth 501", 500)));
  ASSERT_EQ(downs.size(), 1100);
  for (size_t i = 1; i < downs.size(); ++i) {
    EXPECT_TRUE(downs[i].first <= downs[i - 1].first && downs[i].second >= downs[i - 1].second)
        << i;
  }
  EXPECT_THAT(Columns({"report", "flat", trace}, {"method", "total_nanos"}),
              Contains("down " + std::to_string(downs.back().second - downs.back().first)));
}

uint64_t Weight(const std::vector<std::string>& stacks) {
  uint64_t sum = 0;
  for (const std::string& line : stacks) sum += std::stoull(line.substr(line.rfind(' ')));
  return sum;
}

std::vector<std::string> StacksOfPprof(const Decoded& profile, const std::string& type) {
  const std::vector<std::string> strings = profile.Values("string_table");
  std::vector<std::string> types;
  for (const Decoded* each : profile.Messages("sample_type")) {
    types.push_back(strings.at(std::stoi(each->Value("type"))));
  }
  std::map<std::string, std::string> functions;
  for (const Decoded* function : profile.Messages("function")) {
    functions[function->Value("id")] = strings.at(std::stoi(function->Value("name")));
  }
  std::map<std::string, std::string> locations;
  for (const Decoded* location : profile.Messages("location")) {
    locations[location->Value("id")] =
        functions.at(location->Messages("line").at(0)->Value("function_id"));
  }
  std::vector<std::string> stacks;
  for (const Decoded* sample : profile.Messages("sample")) {
    std::vector<std::string> frames;
    for (const std::string& id : sample->Values("location_id")) frames.push_back(locations.at(id));
    const std::string value =
        sample->Values("value").at(std::ranges::find(types, type) - types.begin());
    if (value != "0")
      stacks.push_back(absl::StrJoin(frames.rbegin(), frames.rend(), ";") + " " + value);
  }
  return stacks;
}

// Its stacks take 2,500 * 2,500 / 2 * 19 bytes, which is 59 MB.
TEST(Exports, FoldTheLightestStacksToFit) {
  const std::string trace = TraceOnly("DeepRecursion 2500", "DeepRecursion*", "use calls;");
  const Outcome outcome = Startrail({"export", "collapsed", trace, "-o", "folded"});
  EXPECT_THAT(outcome.err, HasSubstr("to stay under 50 MB"));
  const std::string text = ReadFile(ScratchFolder() + "/folded");
  EXPECT_LT(text.size(), 50'000'000);
  const std::vector<std::string> stacks = LinesOf(text);
  EXPECT_EQ(Weight(stacks), 1 + 2500);
  EXPECT_EQ(stacks.at(1), "DeepRecursion.main;DeepRecursion.down 1");
  EXPECT_THAT(stacks.back(), HasSubstr(";DeepRecursion.down;[pruned] "));
  EXPECT_THAT(
      Startrail({"export", "collapsed", trace, "-o", "all", "--min-share", "0", "--max-mb", "55"})
          .err,
      HasSubstr("larger than 55 MB"));
}

TEST(Exports, CallStacks) {
  const std::string trace = TraceProfiled();
  const auto collapsed = [&](const Argv& options) {
    return LinesOf(ReadFile(Export("collapsed", trace, options)));
  };
  const std::vector<std::string> stacks = collapsed({});
  EXPECT_THAT(stacks, IsSupersetOf({"Profiled.main;Profiled.heavy 96",
                                    "Profiled.main;Profiled.heavy;Profiled.leaf 40",
                                    "Profiled.main;Profiled.light;Profiled.leaf 4",
                                    "Profiled.main;Profiled.down;Profiled.down 7",
                                    "Profiled.main;Profiled.classify;Profiled$Late.<clinit> 3"}));
  EXPECT_EQ(Weight(stacks),
            Sum(ParseCounts(OutputOf(StartrailCommand({"counts", trace})), ""), "*"));
  EXPECT_THAT(collapsed({"--by", "calls", "--threads", "--signatures"}),
              Contains("[main];Profiled.main(String[]);Profiled.heavy(int);Profiled.leaf(int) 10"));
  EXPECT_THAT(collapsed({"--by", "allocation"}),
              Contains("Profiled.main;Profiled.heavy;long[] 320"));
  EXPECT_THAT(LinesOf(ReadFile(Export("collapsed", TraceProfiled(10, "use alloc;")))),
              Contains("Profiled.heavy;long[] 320"));

  // Folding loses nothing, and moves nothing to another caller.
  const std::vector<std::string> folded = collapsed({"--min-share", "10%"});
  EXPECT_THAT(folded, Contains("Profiled.main;Profiled.heavy;[pruned] 40"));
  EXPECT_EQ(Weight(folded), Weight(stacks));
  const std::vector<std::string> squeezed = collapsed({"--max-contexts", "8"});
  EXPECT_LT(squeezed.size(), stacks.size());
  EXPECT_EQ(Weight(squeezed), Weight(stacks));

  const Decoded profile = DecodePprof(Export("pprof", trace, {"--by", "calls"}));
  EXPECT_THAT(StacksOfPprof(profile, "bytecodes"), testing::UnorderedElementsAreArray(stacks));
  EXPECT_THAT(StacksOfPprof(profile, "allocation"), Contains("Profiled.main;Profiled.heavy 320"));
  EXPECT_EQ(profile.Values("string_table").at(std::stoi(profile.Value("default_sample_type"))),
            "calls");

  std::map<std::string, int> calls;
  for (const Slice& slice : DecodePerfetto(Export("perfetto", trace))) ++calls[slice.stack];
  EXPECT_EQ(calls["Profiled.main(String[]);Profiled.heavy(int);Profiled.leaf(int)"], 10);
  EXPECT_THAT(Startrail({"export", "perfetto", trace, "-o", "-"}).err, HasSubstr("estimates"));
}

TEST(Exports, SqliteAndCsv) {
  const std::string trace = TraceProfiled();
  const std::string database = Export("sqlite", trace, {"--event", "*"});
  EXPECT_THAT(Query(database, "PRAGMA integrity_check; PRAGMA foreign_key_check"),
              ElementsAre("ok"));
  EXPECT_THAT(Query(database,
                    "SELECT count(*), t.name FROM InstructionStart i JOIN Method m ON m.id = "
                    "method_id JOIN Thread t ON t.id = thread WHERE m.name = 'heavy';"
                    "SELECT c.name FROM InstructionStart JOIN Class c ON c.id = receiver_class "
                    "ORDER BY seq LIMIT 1 OFFSET 3;"
                    "SELECT total_bytecodes FROM report_flat WHERE method = 'heavy';"
                    "SELECT value FROM metrics WHERE space = 'app' AND metric = "
                    "'polymorphism.calls.value';"
                    "SELECT complete FROM trace"),
              ElementsAre("96 main", "Profiled$Disc", "136", "5", "1"));
  EXPECT_THAT(Query(Export("sqlite", trace),
                    "SELECT name FROM sqlite_master WHERE name IN ('MethodEntry', 'ClassLoad')"),
              ElementsAre("ClassLoad"));

  const auto query_csv = [&](const Argv& options, const std::string& sql) {
    return LinesOf(OutputOf({"sqlite3", "-bail", ":memory:",
                             ".import --csv " + Export("csv", trace, options) + " t", sql}));
  };
  EXPECT_THAT(
      query_csv({"--event", "MethodEntry", "--event", "ObjectAlloc", "--method", "heavy"},
                "SELECT event, thread_name, method_name, class_name, sum(size) FROM t GROUP BY 1"),
      ElementsAre("MethodEntry|main|Profiled.heavy(I)V||0.0",
                  "ObjectAlloc|main|Profiled.heavy(I)V|long[]|320"));
  EXPECT_THAT(query_csv({"--event", "MethodEntry", "--method", "leaf", "--to", "1h"},
                        "SELECT count(*) FROM t"),
              ElementsAre("11"));
  EXPECT_THAT(query_csv({"--report", "polymorphism"}, "SELECT calls, top_receivers FROM t"),
              ElementsAre(testing::StartsWith("5|Profiled$Square 60.0%, Profiled$Circle")));
}

}  // namespace
}  // namespace startrail
