// A replay forgets the classes that the JVM has unloaded, and gives the same results.
#include <filesystem>
#include <sstream>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/analyzer/operations/counts.h"
#include "tools/analyzer/operations/info.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

using testing::HasSubstr;

constexpr uint64_t kLoaders = 2400;
constexpr const char* kMaker = "ClassMaker 16 150 300";

class LastProgram : public Operation {
 public:
  explicit LastProgram(bool forgets) : forgets_(forgets) {}

  bool TakesRetired() const override { return forgets_; }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    for (const auto& [id, info] : trace.program.classes())
      made += info.has_class_file && info.name.starts_with("ClassMaker$Made") ? 1 : 0;
  }

  size_t made = 0;

 private:
  bool forgets_;
};

// What metrics, counts and info print.
std::vector<std::string> OutputOf(const std::string& trace, LastProgram& program, size_t jobs) {
  using enum CountsOperation::By;
  std::ostringstream out;
  MetricsOperation metrics{SpaceRule()};
  CountsOperation instructions(kInstruction, Space::kApp, {}, out);
  CountsOperation methods(kMethod, Space::kWhole, {}, out);
  CountsOperation allocations(kAllocation, Space::kWhole, {}, out);
  InfoOperation info(/*in_full=*/true, out);
  Checker checker;
  const std::array<Operation*, 7> all = {&metrics, &instructions, &methods, &allocations,
                                         &info,    &checker,      &program};
  EXPECT_TRUE(
      Replay(*TraceReader::Open(trace).value(), all, {.jobs = jobs, .retired_bytes = 0}).ok());
  EXPECT_THAT(checker.verdict().faults, testing::IsEmpty());
  WriteMetrics("json", metrics.report(), out);
  return LinesOf(out.str());
}

void ExpectSameWithoutTheRetired(const TracedRun& run) {
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const std::string trace = std::filesystem::path(ScratchFolder()) / run.trace;
  LastProgram whole(/*forgets=*/false);
  const std::vector<std::string> expected = OutputOf(trace, whole, 1);
  EXPECT_GE(whole.made, kLoaders);
  for (const size_t jobs : {1, 4}) {
    LastProgram rest(/*forgets=*/true);
    const std::vector<std::string> lines = OutputOf(trace, rest, jobs);
    ASSERT_EQ(lines.size(), expected.size());
    for (size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(lines[i], expected[i]);
    // The last two seconds or so are still there.
    EXPECT_LT(rest.made, kLoaders * 3 / 4);
  }
}

TEST(LongRun, RetiredClassesCountAsIfTheyHadStayed) {
  const TracedRun run = TraceJava(kMaker, "spec=metrics");
  ExpectSameWithoutTheRetired(run);
  // Loader N takes N modulo 20 steps.
  EXPECT_EQ(Sum(run.CountsOf("ClassMaker$Made", "method"), "* step *"), kLoaders / 20 * 190);
}

TEST(LongRun, AlsoWithCountersAndParts) {
  ExpectSameWithoutTheRetired(TraceJava(kMaker, "spec=counts,split=256k"));
}

TEST(LongRun, PatternsStillMatchWhatIsForgotten) {
  const std::string first = "ClassMaker$Made0000001";
  WriteScratchFile("first.sj", "use metrics; scope { include class ClassMaker*; include method " +
                                   first + ".step; }");
  const TracedRun run = TraceJava(kMaker, "spec=first.sj");
  const Outcome steps = Startrail({"print", run.trace, "--event", "MethodEntry", "--class", first,
                                   "--method", first + ".step", "--app", first, "--space", "app"});
  EXPECT_EQ(steps.exit_code, 0);
  EXPECT_EQ(steps.err, "");
  EXPECT_EQ(Occurrences(steps.out, ".step("), 1);
  EXPECT_THAT(Startrail({"print", run.trace, "--event", "ClassLoad", "--class", first + "0"}).err,
              HasSubstr("matches no class; did you mean '" + first));
}

}  // namespace
}  // namespace startrail
