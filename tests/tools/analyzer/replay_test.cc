#include "tools/analyzer/replay.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyzer/operations/printer.h"

namespace startrail {
namespace {

class Deepest : public Operation {
 public:
  Needs needs() const override { return {.events = {kNeedEntries}, .flow = true}; }

  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) override {
    return std::make_unique<Thread>(decoder, deepest);
  }
  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {}

  size_t deepest = 0;

 private:
  struct Thread : Shard {
    Thread(const FlowDecoder& decoder, size_t& result) : decoder(decoder), result(result) {}
    void OnEnter(MethodId /*method*/) override { depth = std::max(depth, decoder.stack().size()); }
    void Close() override { result = std::max(result, depth); }

    const FlowDecoder& decoder;
    size_t& result;
    size_t depth = 0;
  };
};

TEST(Replay, RunsOperationsTogetherUntilAllHaveSeenEnough) {
  Sample trace;
  trace.Flow(Sample::kMain, {trace.app.enter, trace.app.enter});
  trace.Flow(Sample::kWorker, trace.RunOfMain({trace.circle}));
  trace.Flow(Sample::kMain, {trace.draw});
  PrintFilter one_line;
  one_line.limit = 1;
  std::ostringstream printed;
  Printer printer(one_line, {}, printed);
  Deepest depth;
  std::ostringstream counted;
  CountsOperation counts(CountsOperation::By::kMethod, Space::kLib, {}, counted);
  ASSERT_TRUE(trace.Replay(std::array<Operation*, 3>{&printer, &depth, &counts}).ok());
  EXPECT_EQ(std::ranges::count(printed.str(), '\n'), 1);
  EXPECT_EQ(depth.deepest, 3);
  EXPECT_THAT(counted.str(), testing::EndsWith("count\nlib.Shape\tdraw\t()V\t2\n"));
}

TEST(Replay, RefusesAnOperationWhoseEventsAreMissing) {
  Sample trace("use gc;");
  Deepest depth;
  EXPECT_THAT(std::string(trace.Replay(depth).status().message()),
              testing::HasSubstr("needs event MethodEntry { recorded: yes; }"));
}

// Writes down what a shard hears of frames.
class Frames : public Transformer {
 public:
  Needs needs() const override { return {.flow = true}; }
  void Start(const TraceView& trace) override { program = &trace.program; }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
    return std::make_unique<Thread>(*this);
  }

  const Program* program = nullptr;
  std::string heard;

 private:
  struct Thread : Shard {
    explicit Thread(Frames& all) : all(all) {}
    void Add(const char* what, MethodId id) { all.heard += what + all.program->Method(id).name; }
    void OnEnter(MethodId method) override { Add(" enter ", method); }
    void OnInherit(MethodId method, bool idle) override {
      Add(idle ? " idle " : " inherit ", method);
    }
    void OnExit(MethodId method, bool /*by_exception*/) override { Add(" exit ", method); }
    void OnAbandon(size_t left) override { all.heard += " keep " + std::to_string(left); }

    Frames& all;
  };
};

std::string FramesOf(Sample& trace, const RunPart& part = {}) {
  Frames frames;
  Deepest reads_on;
  EXPECT_TRUE(trace.Replay(std::array<Operation*, 2>{&frames, &reads_on}, {.part = part}).ok());
  return frames.heard;
}

TEST(Replay, AnnouncesEachFrameThatHasNoEntry) {
  Sample trace;
  const Frame main{trace.app.method, trace.app.call};
  const Frame draw{trace.tables()[trace.draw].method, trace.draw_start};
  trace.writer().WriteCheckpoint({kMain, {{main, main}}});
  trace.Flow(kMain, {trace.app.leave});
  trace.writer().WriteCheckpoint({kMain, {{main, draw}}});  // confirms the one that is left
  trace.writer().WriteCheckpoint({kMain, {{main}}});
  trace.Flow(kMain, {trace.app.leave, trace.app.leave});
  trace.writer().WriteCheckpoint({kWorker, {{main, draw}}});
  EXPECT_EQ(FramesOf(trace),
            " inherit main inherit main exit main idle draw keep 1 exit main inherit main exit main"
            " idle main idle draw");
  EXPECT_EQ(FramesOf(trace, {.threads = {"worker"}, .under = {"draw"}}), " idle draw");
}

TEST(Replay, ChoosesAThreadByAnyNameThatItEverHas) {
  Sample trace;
  trace.Flow(kMain, {trace.app.enter});
  trace.Flow(kWorker, {trace.draw});
  trace.Emit(ThreadId::kNone, RecordId::kThread, {kWorker, "renamed", false});
  trace.Flow(kWorker, {trace.draw});
  for (const char* name : {"worker", "renamed"}) {
    EXPECT_EQ(FramesOf(trace, {.threads = {name}}), " enter draw exit draw enter draw exit draw");
  }
  Deepest depth;
  EXPECT_THAT(std::string(trace.Replay(depth, {.part = {.under = {"drow"}}})->part.message()),
              testing::HasSubstr("--under 'drow' matches no method; did you mean 'draw'?"));
}

}  // namespace
}  // namespace startrail
