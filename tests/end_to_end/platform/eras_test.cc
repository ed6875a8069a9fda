// Seeking and the viewer give the same answers whether they hold a long run's classes, or only
// those of one era at a time.
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "base/temporary_file.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tools/analyzer/replay.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/walk/call_listing.h"
#include "tools/walk/place_finder.h"
#include "tools/walk/stacks.h"
#include "tools/walk/surrounding_records.h"

namespace startrail {
namespace {

constexpr uint64_t kOneEra = uint64_t{1} << 40;

// 2,400 loaders, in which 100 names come again.
std::string TraceWithNamesakes() {
  const TracedRun run = TraceJava("-Dnames=100 ClassMaker 16 150 300", "spec=metrics");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return std::filesystem::path(ScratchFolder()) / run.trace;
}

std::string DescribePlace(IndexedRun& run, const std::string& place) {
  absl::StatusOr<Cursor> cursor = FindOne(run, ParsePlace(place).value(), {});
  if (!cursor.ok()) return std::string(cursor.status().message());
  std::ostringstream out;
  out << PlaceOfMoment(*cursor) << '\n';
  for (const PlacedFrame& frame : FramesOf(*cursor))
    out << frame.place << run.program().FullName(frame.method) << frame.offset.value_or(0) << '\n';
  PrintAround(*cursor, 30, 30, {}, {}, out);
  return out.str();
}

TEST(LongRun, SeekingIsTheSameInEras) {
  const std::string trace = TraceWithNamesakes();
  const std::unique_ptr<TraceReader> reader = TraceReader::Open(trace).value();
  const auto index = [&](uint64_t bytes) {
    return BuildIndex(*TraceReader::Open(trace).value(), {.retired_bytes = bytes}).value();
  };
  IndexedRun whole(*reader, index(kOneEra), {});
  IndexedRun in_eras(*reader, index(0), {});
  ASSERT_EQ(whole.index().eras_size(), 0);
  ASSERT_GE(in_eras.index().eras_size(), 3);
  EXPECT_LT(in_eras.program().classes().size() + 2000, whole.program().classes().size());
  for (const char* place :
       {"getAsInt#2", "getAsInt#1200+9", "getAsInt#last", "step#20000",
        "throw:ArithmeticException#9", "throw:RuntimeException#500", "ClassMaker.java:34#3000",
        "throw:Base0000001", "2s", "end", "ClassMaker$Made0000005.getAsInt#25",
        "ClassMaker$Made0000005.getAsIn"}) {
    EXPECT_EQ(DescribePlace(in_eras, place), DescribePlace(whole, place)) << place;
  }
  // Loader 1,205 is the 13th with that name, and main calls it.
  EXPECT_THAT(DescribePlace(in_eras, "getAsInt#1205"),
              testing::StartsWith("ClassMaker$Made0000005.getAsInt#13\n"));

  const auto callees_of_main = [](IndexedRun& run) {
    const ListedCall main =
        ListCall(FindOne(run, std::nullopt, {}).value(), 1, {.depth = 1, .sections = UINT64_MAX});
    std::vector<std::string> rows;
    for (const ListedCall& call : main.callees)
      rows.push_back(absl::StrCat(call.place, " ", call.runs, " ", call.cost.bytecodes));
    return rows;
  };
  const std::vector<std::string> callees = callees_of_main(in_eras);
  EXPECT_GT(callees.size(), 2000);
  EXPECT_EQ(callees, callees_of_main(whole));
  EXPECT_TRUE(in_eras.status().ok());
}

TEST(LongRun, AnIndexWithErasIsReadFromItsFile) {
  // Their files are 200 KB each.
  const TracedRun run = TraceJava("ClassMaker 8 12 400 16", "spec=calls");
  const std::vector<std::string> stack = {"stack",    run.trace, "--at", "ClassMaker.hash#2500",
                                          "--format", "tsv"};
  // The archive then stays in memory.
  const std::string usual_folder = TemporaryFolder();
  setenv("TMPDIR", "/nonexistent", 1);
  const Outcome built = Startrail(stack);
  setenv("TMPDIR", usual_folder.c_str(), 1);
  EXPECT_EQ(built.exit_code, 0) << built.err;
  EXPECT_THAT(built.out, testing::HasSubstr("Wide.run0#2\t"));
  const std::string trace = std::filesystem::path(ScratchFolder()) / run.trace;
  const std::string index = trace + ".index";
  const auto written = std::filesystem::last_write_time(index);
  EXPECT_EQ(Startrail(stack).out, built.out);
  EXPECT_EQ(std::filesystem::last_write_time(index), written);
  const std::unique_ptr<TraceReader> reader = TraceReader::Open(trace).value();
  EXPECT_GE(IndexedRun::Open(*reader, {}).value()->index().eras_size(), 1);
}

// Each measure of the flow, by each dimension.
std::map<std::string, int64_t> SumsByName(viewer::TraceIndex& index, const viewer::Range& range) {
  const std::shared_ptr<const viewer::Slices> slices = index.Slice(range, /*detail=*/true).value();
  viewer::Catalog& catalog = index.catalog();
  std::map<std::string, int64_t> sums;
  for (viewer::EventTable* table :
       {&catalog.instructions(), &catalog.calls(), &catalog.receivers(), &catalog.objects()}) {
    for (const viewer::Measure& measure : table->measures) {
      std::map<viewer::Key, int64_t> by_key;
      for (const viewer::TimeBucket* bucket : slices->buckets)
        bucket->ForEach(measure.series, [&](auto key, auto, int64_t sum) { by_key[key] += sum; });
      for (const viewer::Dimension& dimension : table->dimensions) {
        if (!dimension.name_of) continue;
        const viewer::Groups& groups = table->GroupsOf(dimension);
        for (const auto& [key, sum] : by_key) {
          sums[absl::StrCat(table->name, " ", measure.name, " ", dimension.name, " ",
                            groups.names[groups.of_key[key]])] += sum;
        }
      }
    }
  }
  return sums;
}

TEST(LongRun, TheViewerIsTheSameInEras) {
  const std::string trace = TraceWithNamesakes();
  const auto view = [&](uint64_t bytes) {
    auto index = std::make_unique<viewer::TraceIndex>(TraceReader::Open(trace).value(),
                                                      viewer::IndexLimits{.retired_bytes = bytes});
    index->Build([&](TraceReader& reader, Operation& metrics) {
      EXPECT_TRUE(Replay(reader, metrics, {.retired_bytes = bytes}).ok());
    });
    return index;
  };
  const auto whole = view(kOneEra);
  const auto in_eras = view(0);
  EXPECT_LT(in_eras->program().classes().size() + 2000, whole->program().classes().size());
  EXPECT_THAT(in_eras->notices(), testing::IsEmpty());
  ASSERT_EQ(in_eras->end(), whole->end());

  std::map<std::string, int64_t> sums = SumsByName(*in_eras, {{}, whole->end()});
  EXPECT_EQ(sums, SumsByName(*whole, {{}, whole->end()}));
  // Each of the 24 loaders with that name takes 5 steps, from a site of its own. The one site in
  // main has just called another class.
  EXPECT_EQ(sums["MethodEntry count method ClassMaker$Made0000005.step(I)I"], 24 * 5);
  EXPECT_EQ(sums["MethodEntry misses method ClassMaker$Made0000005.step(I)I"], 0);
  EXPECT_EQ(sums["MethodEntry misses method ClassMaker$Made0000005.getAsInt()I"], 24);
  EXPECT_EQ(sums["VirtualCall count receiver ClassMaker$Made0000005#24"], 1 + 5 + 2);
  viewer::EventTable& methods = in_eras->catalog().instructions();
  // Namesakes share their keys, but for a few hidden classes.
  EXPECT_LT(methods.keys(), methods.GroupsOf(methods.dimensions.front()).names.size() + 500);
  const uint64_t calls = whole->end()[viewer::kCalls];
  for (const uint64_t tenth : {7, 2, 5}) {
    const viewer::Range part{in_eras->Locate(viewer::kCalls, calls * tenth / 10).value(),
                             in_eras->Locate(viewer::kCalls, calls * (tenth + 2) / 10).value()};
    EXPECT_EQ(part.end, whole->Locate(viewer::kCalls, calls * (tenth + 2) / 10).value());
    EXPECT_EQ(SumsByName(*in_eras, part), SumsByName(*whole, part)) << tenth;
  }

  // The view of the code finds the counts of a method that was unloaded. Of equals, it takes the
  // last.
  const auto steps = whole->program().FindMethods([](const Program& block, MethodId id) {
    return block.FullName(id) == "ClassMaker$Made0000005.step(I)I";
  });
  const auto [method, profile] = in_eras->profiles().Busiest(std::span(steps).first(3)).value();
  EXPECT_EQ(method, steps[2]);
  EXPECT_EQ(profile.entries, 5);
  EXPECT_EQ(profile.counts, whole->profiles().Busiest(steps).value().second.counts);
  EXPECT_EQ(in_eras->program().CodeOf(method)->instructions.size(), profile.counts.size());
}

}  // namespace
}  // namespace startrail
