// The graph of a program that keeps making classes.
#include <gmock/gmock.h>

#include <set>

#include "proto/graph/graph_words.h"
#include "tests/end_to_end/graph/graph_runs.h"

namespace startrail {
namespace {

using testing::HasSubstr;

TEST(GraphUnloading, LetsALoaderDieThatHasAClassOfArrays) {
  // Reflection's soft references would keep the classes loaded.
  const TracedRun run = TraceGraph("Unloading", "spec=graph", {"-XX:SoftRefLRUPolicyMSPerMB=0"});
  std::vector<std::string> loaders;
  for (NamedRow& row : ReportRows("deaths", run)) {
    if (row["allocated"] == "Unloading$Loader") loaders = {row["count"], row["died"]};
  }
  EXPECT_THAT(loaders, testing::ElementsAre("20", "20"));
}

// Each loader has a class with 50 methods of 12,001 bytes.
constexpr uint64_t kLoaders = 140;
static_assert(kLoaders * 50 * 12001 > kGraphSiteLimit + kGraphSiteLimit / 5);

uint64_t SumOf(const std::vector<NamedRow>& rows, const std::string& column,
               const NamedRow& wanted) {
  uint64_t sum = 0;
  for (const NamedRow& row : rows)
    sum += std::ranges::includes(row, wanted) ? std::stoull(row.at(column)) : 0;
  return sum;
}

TEST(GraphSites, ServeAgainOnceAllAreUsed) {
  const TracedRun run = TraceJava("-Dnames=1 ClassMaker 14 10 400 50", "spec=graph");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.Tool("info"), testing::Not(HasSubstr("no sites left")));

  // Loader N takes N modulo 20 steps, and each third of them, from the first, makes a Heir.
  uint64_t steps = 0;
  uint64_t heirs = 0;
  for (uint64_t loader = 1; loader <= kLoaders; ++loader) {
    steps += loader % 20;
    heirs += (loader % 20 + 2) / 3;
  }
  const NamedRow of_heirs = {{"allocated", "ClassMaker$Heir0000001"}, {"method", "step"}};
  const std::vector<NamedRow> deaths = ReportRows("deaths", run);
  EXPECT_EQ(SumOf(deaths, "count", of_heirs), heirs);
  EXPECT_EQ(SumOf(deaths, "died", of_heirs), heirs);
  // The loop's test reads the static field, once more than it steps.
  EXPECT_EQ(SumOf(ReportRows("cache", run), "accesses", {{"method", "getAsInt"}, {"line", "41"}}),
            steps + kLoaders);

  // In an export, each site has a number of its own. A loader with no steps makes no Heir.
  const Outcome exported = Startrail(
      {"export", "gctrace", run.trace, "--no-calls", "-o", "events.txt", "--names", "names.txt"});
  EXPECT_EQ(exported.exit_code, 0) << exported.err;
  std::set<uint64_t> sites;
  uint64_t of_heir = 0;
  for (const std::string& line : LinesOf(ReadFile(ScratchFolder() + "/names.txt"))) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    if (words[0] != "S") continue;
    EXPECT_TRUE(sites.insert(std::stoull(words[3], nullptr, 16)).second) << line;
    of_heir += words[4] == "LClassMaker$Heir0000001;" ? 1 : 0;
  }
  EXPECT_EQ(of_heir, kLoaders - kLoaders / 20);
  ASSERT_FALSE(sites.empty());
  EXPECT_GT(*sites.rbegin(), kGraphSiteLimit);
}

}  // namespace
}  // namespace startrail
