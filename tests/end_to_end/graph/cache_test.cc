// The counts are worked out from Strides.java. A range that does not start with a line has one
// more.
#include <gmock/gmock.h>

#include "tests/end_to_end/graph/graph_runs.h"

namespace startrail {
namespace {

using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;

// The accesses and each level's misses, by method.
std::map<std::string, std::vector<int64_t>> CountsOf(const TracedRun& run,
                                                     const Argv& options = {}) {
  std::map<std::string, std::vector<int64_t>> counts;
  for (NamedRow& row : ReportRows("cache", run, options)) {
    if (row["class"] != "Strides") continue;
    for (const char* column : {"accesses", "misses", "misses_2"}) {
      if (row.contains(column)) counts[row["method"]].push_back(std::stoll(row[column]));
    }
  }
  return counts;
}

TEST(Cache, MissesAsArithmeticSays) {
  const TracedRun run = TraceGraph("Strides");
  auto counts = CountsOf(run);
  EXPECT_THAT(counts["every"], ElementsAre(262'144, AnyOf(16'384, 16'385)));
  EXPECT_THAT(counts["everyLine"], ElementsAre(16'384, 16'384));
  EXPECT_THAT(counts["small"], ElementsAre(25'600, 256));
  EXPECT_THAT(counts["conflicting"], ElementsAre(800, 8));
  EXPECT_THAT(counts["cells"], ElementsAre(1000, 1000));
  EXPECT_THAT(counts["copy"], ElementsAre(524'288, AnyOf(32'768, 32'769, 32'770)));
  EXPECT_THAT(CountsOf(TraceGraph("Strides nine"))["conflicting"], ElementsAre(900, 900));

  counts = CountsOf(run, {"--cache", "8k:2:32", "--cache", "1m:16:64"});
  EXPECT_THAT(counts["every"], ElementsAre(262'144, AnyOf(32'768, 32'769), AnyOf(16'384, 16'385)));
  EXPECT_THAT(counts["small"], ElementsAre(25'600, 25'600, 256));
  EXPECT_THAT(CountsOf(run, {"--by", "allocation"})["cells"], ElementsAre(1000, 1000));
  EXPECT_THAT(Startrail({"report", "cache", run.trace}).out, HasSubstr("A model"));
}

TEST(Cache, OfAnImpossibleShapeIsRefusedAtOnce) {
  for (const char* shape : {"32k", "32k:8:48", "32k:7:64", "0:8:64", "1t:8:64", "32k:x:64"}) {
    const Outcome tool = Startrail({"report", "cache", "none.trail", "--cache", shape});
    EXPECT_EQ(tool.exit_code, 2) << shape;
    EXPECT_THAT(tool.err, HasSubstr(shape));
  }
}

}  // namespace
}  // namespace startrail
