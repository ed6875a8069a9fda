// What the trace of a long run has: tokens near the limit, and one class loaded again and again.
#include <sys/resource.h>

#include <array>
#include <sstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyses/branch_counts.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/walk/place_finder.h"
#include "tools/walk/stacks.h"

namespace startrail {
namespace {

int64_t PeakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

class FrameNames : public Operation {
 public:
  Needs needs() const override { return {}; }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    Labels labels(trace.program, {});
    for (const Frame& frame : frames) names.push_back(labels[labels.Of(frame)].name);
  }

  std::vector<Frame> frames;
  std::vector<std::string> names;
};

TEST(LongRun, UnusedTokensTakeNoMemory) {
  const int64_t peak_before = PeakMegabytes();
  Sample trace;
  while (trace.app.enter < kMaxToken - kMaxTokenGap) {
    trace.SkipTokens(kMaxTokenGap / 2);
    trace.app = trace.AddApp("Late");
  }
  trace.Flow(kMain, trace.RunOfMain({trace.circle, trace.circle}));

  EXPECT_EQ(trace.Counts(CountsOperation::By::kMethod),
            "class\tmethod\tdescriptor\tcount\nLate\tmain\t()V\t1\nlib.Shape\tdraw\t()V\t2\n");
  Checker checker;
  BranchCounts branches;
  FrameNames labels;
  labels.frames.assign(2, {trace.app.method, trace.app.leave, false});
  ASSERT_TRUE(trace.Replay(std::array<Operation*, 3>{&checker, &branches, &labels}).ok());
  EXPECT_THAT(checker.verdict().faults, testing::IsEmpty());
  EXPECT_EQ(branches.Taken(trace.app.method, 1, 2), 2);
  EXPECT_THAT(labels.names, testing::ElementsAre("Late.main()", "Late.main()"));
  // Even four bytes for each token would be 2,000.
  EXPECT_LT(PeakMegabytes() - peak_before, 1000);
}

// Old.run has two instructions and New.run three. Each is called 1,000 times, by the same tokens.
void AddClassesWithTheSameTokens(Sample& trace) {
  using enum Opcode;
  const auto add = [&](const char* name, std::vector<CodeByte> code) {
    const auto length = static_cast<uint16_t>(code.size());
    const SketchIds ids = trace.AddClass({.name = name, .methods = {{"run", kAccStatic, code}}});
    const FlowNode whole{0, static_cast<uint16_t>(length - 1), length,
                         FlowNode::kEnters | FlowNode::kLeaves};
    const Token first = trace.AddTable(ids.first_method, {whole});
    trace.Flow(kMain, std::vector<uint32_t>(1000, first + 2));
    return std::pair(ids.class_id, first);
  };
  const auto [old_class, first] = add("Old", {kNop, kReturn});
  trace.Emit(ThreadId::kNone, RecordId::kClassRetired, {old_class});
  trace.ReuseTokens(first);
  ASSERT_EQ(add("New", {kNop, kNop, kReturn}).second, first);
}

TEST(LongRun, TokensOfARetiredClassServeAnother) {
  Sample trace;
  AddClassesWithTheSameTokens(trace);
  std::ostringstream out;
  CountsOperation counts(CountsOperation::By::kInstruction, Space::kWhole, {}, out);
  Checker checker;
  ASSERT_TRUE(
      trace.Replay(std::array<Operation*, 2>{&counts, &checker}, {.retired_bytes = 0}).ok());
  EXPECT_THAT(checker.verdict().faults, testing::IsEmpty());
  EXPECT_THAT(out.str(), testing::EndsWith("New\trun\t()V\t2\treturn\t1000\n"
                                           "Old\trun\t()V\t0\tnop\t1000\n"
                                           "Old\trun\t()V\t1\treturn\t1000\n"));
  FrameNames keeps_all;
  EXPECT_THAT(trace.Replay(keeps_all).value().problems,
              testing::Contains(testing::HasSubstr("give it fewer parts")));
}

TEST(LongRun, SeekingTellsTheUsesOfATokenApart) {
  Sample trace;
  AddClassesWithTheSameTokens(trace);
  const std::unique_ptr<TraceReader> reader = trace.Open().value();
  IndexedRun run(*reader, BuildIndex(*reader, {.retired_bytes = 0}).value(), {});
  EXPECT_THAT(run.index().problems(), testing::IsEmpty());
  // Both are held at once.
  Cursor in_old = FindOne(run, ParsePlace("Old.run#1000+2").value(), {}).value();
  Cursor in_new = FindOne(run, ParsePlace("New.run#7+3").value(), {}).value();
  EXPECT_EQ(PlaceOfMoment(in_old), "Old.run#1000+2");
  EXPECT_EQ(in_new.OffsetOf(0), 2);
  EXPECT_EQ(in_old.OffsetOf(0), 1);
  EXPECT_EQ(in_new.work().bytecodes, 2 * 1000 + 3 * 7);
  while (!in_old.Is(SectionEvent::kEnter)) ASSERT_TRUE(in_old.Next());
  EXPECT_EQ(PlaceOfMoment(in_old), "New.run#1");
}

TEST(LongRun, TheViewerTellsTheUsesOfATokenApart) {
  Sample trace;
  AddClassesWithTheSameTokens(trace);
  viewer::TraceIndex index(trace.Open().value(), {.retired_bytes = 0});
  index.Build([](TraceReader& reader, Operation& metrics) {
    EXPECT_TRUE(Replay(reader, metrics, {.retired_bytes = 0}).ok());
  });
  ASSERT_EQ(index.end()[viewer::kBytecodes], 2 * 1000 + 3 * 1000);
  const viewer::Range middle{index.Locate(viewer::kCalls, 990).value(),
                             index.Locate(viewer::kCalls, 1020).value()};
  viewer::EventTable& table = index.catalog().instructions();
  const auto slices = index.Slice(middle).value();
  const viewer::Groups& methods = table.GroupsOf(table.dimensions.front());
  std::map<std::string, int64_t> sums;
  for (const viewer::TimeBucket* bucket : slices->buckets) {
    bucket->ForEach(viewer::kInstructionCount, [&](viewer::Key key, auto thread, int64_t count) {
      sums[methods.names[methods.Of(key, thread)]] += count;
    });
  }
  EXPECT_EQ(sums, (decltype(sums){{"New.run()V", 3 * 20}, {"Old.run()V", 2 * 10}}));
}

TEST(LongRun, ClassesWithEqualBytesAreCountedApart) {
  Sample trace;
  const MainTokens first = trace.app;
  trace.app = trace.AddApp("App", /*loader=*/2);
  trace.Flow(kMain, {first.enter, first.leave});
  trace.Flow(kMain, trace.RunOfMain({trace.circle}));
  // Three instructions of the first, nine of the second and three of draw.
  EXPECT_EQ(trace.Metric("size.run.value"), "15");
}

TEST(LongRun, ARedefinitionToEqualBytesCoversNothingThatWasLoaded) {
  using enum Opcode;
  Sample trace;
  const ClassSketch sketch{.name = "Twice", .methods = {{"run", kAccStatic, {kNop, kReturn}}}};
  const ClassId id = trace.AddClass(sketch).class_id;
  const Token whole = 2 + trace.AddTable(trace.AddClassFile(id, sketch),
                                         {{0, 1, 2, FlowNode::kEnters | FlowNode::kLeaves}});
  trace.Emit(kMain, RecordId::kClassLoad, {0, id});
  trace.Flow(kMain, {whole});
  EXPECT_EQ(trace.Metric("size.run.value"), "2");
  EXPECT_EQ(trace.Metric("size.deadCode.value"), "2");
}

}  // namespace
}  // namespace startrail
