#include <array>

#include "proto/part_names.h"
#include "tests/agent/output/recorder_fixture.h"

namespace startrail {
namespace {

// Method 1 has the tokens from 1, and method 2 those from 11.
constexpr std::array<FlowNode, 6> kNodes = {{
    {.flags = FlowNode::kEnters},
    {.flags = FlowNode::kLeaves},
    {.offset = 4, .length = 3, .flags = FlowNode::kEnters | FlowNode::kCalls},
    {.offset = 9, .length = 2, .operands = Operands::kArray},
    {.offset = 20, .length = 5, .flags = FlowNode::kLeaves},
    {.offset = 7, .length = 1},
}};
constexpr uint32_t kEnterAndCall = 2;
constexpr uint32_t kAllocate = 3;
constexpr uint32_t kReturn = 4;
constexpr uint32_t kStep = 5;

class FlowStageTest : public RecorderFixture {
 protected:
  void Count(const Strings& events) {
    for (RecordType& type : schema_.types) type.counted = std::ranges::count(events, type.name) > 0;
  }

  std::unique_ptr<Recorder> OpenWithTables() {
    std::unique_ptr<Recorder> recorder = Open();
    recorder->Emit(RecordId::kFlowTable, {1, 1, EncodeFlowNodes(kNodes)});
    recorder->Emit(RecordId::kFlowTable, {2, 11, EncodeFlowNodes(kNodes)});
    recorder->Emit(RecordId::kClassLayout, {6, 16, 4, 8});
    return recorder;
  }

  // Method 1 calls method 2, which makes an int[3] and throws. Method 1 catches that and returns.
  // That takes 3 + 3 + 2 + 1 + 5 instructions.
  TraceContents Trace() {
    const std::unique_ptr<Recorder> recorder = OpenWithTables();
    Probe probe(recorder->OpenLog(ThreadId{1}));
    for (const uint32_t word : words_) {
      probe.Store(word);
      recorder->CollectLogs();
    }
    probe.log()->Emit(RecordId::kGcStart, {1});
    recorder->Emit(RecordId::kGcStart, {2});
    recorder->Finish();
    return ReadContents(path_);
  }

  const Words words_ = {1 + kEnterAndCall,
                        11 + kEnterAndCall,
                        11 + kAllocate,
                        kOperandBit | 6,
                        kOperandBit | 3,
                        MakeWord(WordKind::kUnwound, 11 + kStep),
                        MakeWord(WordKind::kCaught, 1 + kEnterAndCall),
                        1 + kReturn};
};

using Totals = std::map<std::string, uint64_t>;

TEST_F(FlowStageTest, CountedEventsLeaveOnlyTotals) {
  Count(
      {"InstructionStart", "MethodEntry", "MethodEntry2", "MethodExit", "ObjectAlloc", "GCStart"});
  TraceContents trace = Trace();
  EXPECT_EQ(trace.summary.footer.value().counted, (Totals{{"InstructionStart", 14},
                                                          {"MethodEntry", 2},
                                                          {"MethodEntry2", 0},
                                                          {"MethodExit", 2},
                                                          {"ObjectAlloc", 1},
                                                          {"GCStart", 2}}));
  EXPECT_FALSE(trace.threads.contains(1));
}

TEST_F(FlowStageTest, RecordedEventsOutliveCountedInstructions) {
  Count({"InstructionStart"});
  TraceContents trace = Trace();
  EXPECT_EQ(trace.summary.footer.value().counted, (Totals{{"InstructionStart", 14}}));
  EXPECT_EQ(trace.threads[1].words,
            (Words{1 + kEntryNode, 11 + kEntryNode, MakeWord(WordKind::kUnwound, 11 + kReturnNode),
                   1 + kReturnNode}));
  EXPECT_EQ(trace.threads[1].records, (Strings{"2:ObjectAlloc(0,6,32,1,2,9)", "4:GCStart(1)"}));
}

TEST_F(FlowStageTest, RecordedInstructionsKeepEveryWord) {
  Count({"MethodExit"});
  TraceContents trace = Trace();
  EXPECT_EQ(trace.summary.footer.value().counted, (Totals{{"MethodExit", 2}}));
  EXPECT_EQ(trace.threads[1].words, words_);
}

TEST_F(FlowStageTest, PartStartsWithTheStackOfEveryThread) {
  options_.split_bytes = 1000;
  options_.compression = Compression::kNone;
  const std::unique_ptr<Recorder> recorder = OpenWithTables();
  recorder->OpenLog(ThreadId{1})->Append(std::span(words_).first(4));
  recorder->OpenLog(ThreadId{2})->Append(words_);
  recorder->CollectLogs();
  recorder->OpenLog(ThreadId{3})->Append(Words(100'000, 1 + kStep));
  recorder->Finish();
  const TraceContents last = ReadContents(ListParts(path_).rbegin()->second, true);
  ASSERT_EQ(last.checkpoints.size(), 2);
  EXPECT_EQ(last.checkpoints[0].thread, ThreadId{1});
  EXPECT_EQ(last.checkpoints[1].thread, ThreadId{3});
  const FlowDecoder::State& parked = last.checkpoints[0].state;
  ASSERT_EQ(parked.stack.size(), 2);
  EXPECT_EQ(parked.stack[0].last, 1 + kEnterAndCall);
  EXPECT_EQ(parked.stack[1].method, MethodId{2});
  EXPECT_EQ(parked.awaiting_operands, 11 + kAllocate);
  EXPECT_EQ(parked.first_operand, kOperandBit | 6);
}

}  // namespace
}  // namespace startrail
