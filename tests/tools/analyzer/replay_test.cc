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

}  // namespace
}  // namespace startrail
