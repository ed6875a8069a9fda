#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "tests/tools/viewer/shop_trace.h"
#include "tools/analyzer/replay.h"
#include "tools/sources/source_path.h"
#include "tools/viewer/queries/phase_lines.h"
#include "tools/viewer/queries/selection.h"

namespace startrail::viewer {
namespace {

using testing::ElementsAre;

// Enough to fill several sections.
std::vector<Sale> RandomSales(std::mt19937& random) {
  std::vector<Sale> sales(1'200'000);
  for (size_t i = 0; i < sales.size(); ++i) {
    sales[i] = {1 + i / 700 % 2, 10 * (i + 1), 1 + random() % 3, random() % 2 == 0,
                static_cast<int64_t>(random() % 1000) - 100};
  }
  return sales;
}

std::unique_ptr<TraceIndex> IndexOfSales(const std::vector<Sale>& sales, const IndexLimits& limits,
                                         bool as_stream = false) {
  // What does not start at the start of its file can be read only once, as from a pipe.
  const std::string bytes = (as_stream ? "x" : "") + WriteShopTrace(sales);
  const int file = memfd_create("trace", 0);
  EXPECT_EQ(pwrite(file, bytes.data(), bytes.size(), 0), std::ssize(bytes));
  lseek(file, as_stream ? 1 : 0, SEEK_SET);
  ReadOptions options;
  options.save_stream = true;
  auto index =
      std::make_unique<TraceIndex>(*TraceReader::OpenDescriptor(file, "shop", options), limits);
  index->Build([](TraceReader& reader, Operation& operation) {
    EXPECT_TRUE(Replay(reader, operation)->complete());
  });
  return index;
}

// Holds the cents of each product on one till against a plain sum over the range that was covered.
Range CheckTotals(TraceIndex& index, const std::vector<Sale>& sales, uint64_t from, uint64_t to) {
  const absl::StatusOr<Scope> scope = Scope::Open(
      index, {Selection::Time{kClock, from, to}, Selection::Entities{"Thread", "", {}, "2$"}});
  EventTable& table = *index.catalog().Find("Sale");
  const Groups& groups = table.GroupsOf(*table.FindDimension("product"));
  const std::vector<int64_t> totals = scope->Totals(table, *table.FindMeasure("cents"), groups);
  std::array<int64_t, 4> expected{};
  for (size_t i = scope->slices().begin[kSteps]; i < scope->slices().end[kSteps]; ++i) {
    if (sales[i].thread == 2) expected[sales[i].product] += sales[i].cents;
  }
  EXPECT_EQ(totals[groups.by_name.at("apple")], expected[1]) << from << " to " << to;
  EXPECT_EQ(totals[groups.by_name.at("plum")], expected[3]) << from << " to " << to;
  return {scope->slices().begin, scope->slices().end};
}

TEST(ViewerIndex, AnswersExactlyForAnyRangeAfterMergingBuckets) {
  std::mt19937 random(1);
  const std::vector<Sale> sales = RandomSales(random);
  const IndexLimits limits{.memory = 40'000, .first_bucket_steps = 50, .reread_steps = 1'000'000};
  const std::unique_ptr<TraceIndex> index = IndexOfSales(sales, limits, /*as_stream=*/true);
  size_t memory = 0;
  const std::shared_ptr<const Slices> whole = *index->Slice({{}, index->end()});
  for (const TimeBucket* bucket : whole->buckets) memory += bucket->memory();
  EXPECT_LE(memory, limits.memory);
  for (const uint64_t length : {10, 15, 5'000, 400'000, 600'000, 2'500'000}) {
    const uint64_t from = random() % (sales.back().time - length);
    const Range range = CheckTotals(*index, sales, from, from + length);
    EXPECT_EQ(range.begin[kSteps], from / 10);
    EXPECT_EQ(range.end[kSteps], (from + length) / 10);
  }
}

TEST(ViewerIndex, WidensARangeThatItCannotReadAgain) {
  std::mt19937 random(2);
  const std::vector<Sale> sales = RandomSales(random);
  setenv("TMPDIR", "/nonexistent", 1);
  EXPECT_THAT(IndexOfSales(sales, {})->notices(), ElementsAre()) << "a file needs no copy";
  const std::unique_ptr<TraceIndex> index = IndexOfSales(sales, {}, /*as_stream=*/true);
  unsetenv("TMPDIR");
  EXPECT_THAT(index->notices(), ElementsAre(testing::HasSubstr("temporary file")));
  const Range range = CheckTotals(*index, sales, 1'000'000, 1'000'500);
  EXPECT_LE(range.begin[kClock], 1'000'000);
  EXPECT_GE(range.end[kClock], 1'000'500);
}

TEST(ViewerPhases, FollowTheirScores) {
  EXPECT_THAT(SetLines({0, 0, 80, 80, 0, 80, 0, 0}, 60, 2), ElementsAre(2, 6));
  EXPECT_THAT(TriggerLines({1, 0, 3, 1, 0, 0, 1}), ElementsAre(2, 6));
}

TEST(ViewerSources, StayInsideTheirFolder) {
  namespace fs = std::filesystem;
  const fs::path top = fs::path(testing::TempDir()) / ("sources-" + std::to_string(getpid()));
  fs::create_directories(top / "src/a");
  fs::create_directories(top / "src2");
  std::ofstream(top / "src/a/B.java") << "inside";
  std::ofstream(top / "src2/C.java") << "outside";
  fs::create_symlink(top / "src2/C.java", top / "src/Link.java");
  SourcePath path;
  ASSERT_TRUE(path.Add((top / "src").string()).ok());
  EXPECT_EQ(path.Read("a/B.java"), "inside");
  for (const std::string& name : {std::string("../src2/C.java"), (top / "src2/C.java").string(),
                                  std::string("Link.java"), std::string("a")}) {
    EXPECT_EQ(path.Read(name), std::nullopt) << name;
  }
  EXPECT_FALSE(path.Add((top / "src2/C.java").string()).ok());
  EXPECT_FALSE(path.Add((top / "missing").string()).ok());
  fs::remove_all(top);
}

}  // namespace
}  // namespace startrail::viewer
