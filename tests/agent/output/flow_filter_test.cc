#include <array>
#include <thread>

#include "proto/container/part_names.h"
#include "proto/flow/path_counts.h"
#include "proto/flow/words.h"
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

class FlowFilterTest : public RecorderFixture {
 protected:
  // A spec has these only if it names them.
  FlowFilterTest() {
    std::erase_if(schema_.types, [](const auto& type) { return IsSiteCounts(RecordId{type.id}); });
  }

  void Count(const Strings& events) {
    for (RecordType& type : schema_.types) type.counted = std::ranges::count(events, type.name) > 0;
  }

  void Sample(const std::string& event, uint64_t period) {
    std::ranges::find(schema_.types, event, &RecordType::name)->period = period;
  }

  static WindowEdge Edge(WindowEdge::Kind kind, uint64_t call, const std::string& method) {
    return {kind, 0, call, {{{"a.B", method}}}};
  }

  static Strings WindowStates(const TraceContents& trace) {
    Strings states;
    for (const std::string& record : trace.threads.at(0).records) {
      if (Contains(record, "Window(")) states.push_back(record.substr(record.find(',') + 1));
    }
    return states;
  }

  std::unique_ptr<Recorder> OpenWithTables() {
    std::unique_ptr<Recorder> recorder = Open();
    recorder->Emit(RecordId::kClass, {1, "a.B", 0, false, false});
    recorder->Emit(RecordId::kMethod, {1, 1, "outer", "()V", 0});
    recorder->Emit(RecordId::kMethod, {2, 1, "inner", "()V", 0});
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
    recorder->CollectLogs();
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

TEST_F(FlowFilterTest, CountedEventsLeaveOnlyTotals) {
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

// Without MethodExit, the words are read without a stack.
TEST_F(FlowFilterTest, CountsBySiteAreTheSameWithAndWithoutAStack) {
  Count({"InstructionStart", "MethodEntry", "MethodEntry2", "MethodExit", "ObjectAlloc"});
  schema_.types.push_back(CatalogueEntry(RecordId::kPathCounts));
  schema_.types.push_back(CatalogueEntry(RecordId::kAllocationCounts));
  const std::vector<PathCount> paths = {{1 + kEnterAndCall, 0, 1},
                                        {1 + kReturn, 0, 1},
                                        {11 + kEnterAndCall, 0, 1},
                                        {11 + kAllocate, 0, 1},
                                        {11 + kStep, 0, 1}};
  const Strings expected = {
      "0:GCStart(1)",
      "0:PathCounts(" + EncodePathCounts(paths) + "," + EncodePathCounts({&paths.back(), 1}) + ")",
      "0:AllocationCounts(6,32,1,2,9)"};
  EXPECT_EQ(Trace().threads[1].records, expected);
  std::erase_if(schema_.types, [](const RecordType& type) { return type.name == "MethodExit"; });
  EXPECT_EQ(Trace().threads[1].records, expected);
}

TEST_F(FlowFilterTest, RecordedEventsOutliveCountedInstructions) {
  Count({"InstructionStart"});
  TraceContents trace = Trace();
  EXPECT_EQ(trace.summary.footer.value().counted, (Totals{{"InstructionStart", 14}}));
  EXPECT_EQ(trace.threads[1].words,
            (Words{1 + kEntryNode, 11 + kEntryNode, MakeWord(WordKind::kUnwound, 11 + kReturnNode),
                   1 + kReturnNode}));
  EXPECT_EQ(trace.threads[1].records, (Strings{"2:ObjectAlloc(0,6,32,1,2,9)", "4:GCStart(1)"}));
}

TEST_F(FlowFilterTest, RecordedInstructionsKeepEveryWord) {
  Count({"MethodExit"});
  TraceContents trace = Trace();
  EXPECT_EQ(trace.summary.footer.value().counted, (Totals{{"MethodExit", 2}}));
  EXPECT_EQ(trace.threads[1].words, words_);
}

TEST_F(FlowFilterTest, SamplesAreRecordsBesideTheWordsThatStay) {
  Sample("MethodEntry", 2);
  Sample("MethodExit", 2);
  Sample("GCStart", 2);
  TraceContents trace = Trace();
  EXPECT_EQ(trace.threads[1].words, words_);
  EXPECT_EQ(trace.threads[1].records, (Strings{"1:MethodEntry(2,0)", "8:MethodExit(1,0,0)"}));
  EXPECT_EQ(trace.summary.footer.value().counted,
            (Totals{{"MethodEntry", 2}, {"MethodExit", 2}, {"GCStart", 2}}));
}

TEST_F(FlowFilterTest, WindowDuringARecursiveCallEndsWithThatCall) {
  window_ = {Edge(WindowEdge::Kind::kCall, 2, "inner"),
             Edge(WindowEdge::Kind::kReturn, 2, "inner")};
  Count({"GCStart"});
  const Words inside = {11 + kEnterAndCall, 11 + kEnterAndCall, 11 + kReturn,
                        MakeWord(WordKind::kUnwound, 11 + kStep)};
  const std::unique_ptr<Recorder> recorder = OpenWithTables();
  ThreadLog* log = recorder->OpenLog(ThreadId{1});
  log->Append(Words{1 + kEnterAndCall, 11 + kEnterAndCall});
  log->Emit(RecordId::kGcStart, {1});
  log->Append(std::span(inside).first(2));
  log->Emit(RecordId::kGcStart, {2});
  log->Append(std::span(inside).last(2));
  log->Emit(RecordId::kGcStart, {3});
  log->Append(Words{11 + kReturn, 1 + kReturn});
  recorder->Finish();
  TraceContents trace = ReadContents(path_);
  EXPECT_EQ(trace.threads[1].words, inside);
  EXPECT_EQ(trace.threads[1].records, Strings{});
  EXPECT_EQ(trace.summary.footer.value().counted, (Totals{{"GCStart", 1}}));
  EXPECT_EQ(WindowStates(trace), (Strings{"waiting)", "open)", "closed)"}));
  ASSERT_EQ(trace.checkpoints.size(), 1);
  EXPECT_EQ(trace.checkpoints[0].state.stack.size(), 2);
}

TEST_F(FlowFilterTest, WatchedCallsOrderOtherThreads) {
  window_ = {Edge(WindowEdge::Kind::kCall, 1, "inner"),
             Edge(WindowEdge::Kind::kReturn, 1, "inner")};
  const std::unique_ptr<Recorder> recorder = OpenWithTables();
  Probe caller(recorder->OpenLog(ThreadId{1}));
  Probe other(recorder->OpenLog(ThreadId{2}));
  other.Store(1 + kEnterAndCall);
  caller.Store(11 + kEntryNode);
  recorder->SynchronizeWatchedCall(caller.log());
  other.Store(1 + kStep);
  caller.Store(11 + kReturn);
  recorder->SynchronizeWatchedCall(caller.log());
  other.Store(1 + kReturn);
  recorder->Finish();
  TraceContents trace = ReadContents(path_);
  EXPECT_EQ(trace.threads[2].words, Words{1 + kStep});
  ASSERT_EQ(trace.checkpoints.size(), 1);
  EXPECT_EQ(trace.checkpoints[0].thread, ThreadId{2});
}

TEST_F(FlowFilterTest, ClockNotesGoWithTheirEvents) {
  window_ = {Edge(WindowEdge::Kind::kCall, 2, "outer"),
             Edge(WindowEdge::Kind::kReturn, 2, "outer")};
  Sample("MethodExit", 2);
  const std::unique_ptr<Recorder> recorder = OpenWithTables();
  Probe probe(recorder->OpenLog(ThreadId{1}));
  int time = 0;
  for (int call = 0; call < 3; ++call) {
    for (const uint32_t word : {1 + kEntryNode, 11 + kEntryNode, 11 + kReturn, 1 + kReturn}) {
      probe.log()->Emit(RecordId::kClock, {++time});
      recorder->CollectLogs();
      probe.Store(word);
    }
  }
  recorder->Finish();
  EXPECT_EQ(
      ReadContents(path_).threads[1].records,
      (Strings{"0:Clock(5)", "1:Clock(6)", "2:Clock(7)", "3:Clock(8)", "4:MethodExit(1,0,8)"}));
}

TEST_F(FlowFilterTest, WindowThatStopsBeforeItStartsHoldsNothing) {
  window_ = {Edge(WindowEdge::Kind::kCall, 1, "inner"), Edge(WindowEdge::Kind::kCall, 1, "outer")};
  const TraceContents trace = Trace();
  EXPECT_FALSE(trace.threads.contains(1));
  EXPECT_EQ(WindowStates(trace), (Strings{"waiting)", "closed)"}));
}

TEST_F(FlowFilterTest, TimedWindowOpensAndClosesOnAQuietProgram) {
  window_ = {WindowEdge{WindowEdge::Kind::kTime, 1'000'000'000, 0, {}},
             WindowEdge{WindowEdge::Kind::kTime, 2'000'000'000, 0, {}}};
  const std::unique_ptr<Recorder> recorder = OpenWithTables();
  Probe probe(recorder->OpenLog(ThreadId{1}));
  probe.Store(1 + kEnterAndCall);
  for (const auto& [state, word] : {std::pair{"open)", 1 + kStep}, {"closed)", 1 + kReturn}}) {
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    } while (!Contains(testing::PrintToString(ReadContents(path_).threads[0].records), state));
    probe.Store(word);
  }
  EXPECT_GE(recorder->Now(), 2'000'000'000);
  recorder->Finish();
  EXPECT_EQ(ReadContents(path_).threads[1].words, Words{1 + kStep});
}

TEST_F(FlowFilterTest, StacksOfManyThreadsDoNotFillParts) {
  constexpr uint64_t kThreads = 1000;
  options_.split_bytes = 8000;
  options_.compression = Compression::kNone;
  const std::unique_ptr<Recorder> recorder = OpenWithTables();
  Probe carrier(recorder->OpenLog(ThreadId{1}));
  for (uint64_t step = 0; step < 10 * kThreads; ++step) {
    carrier.log()->SwitchTo(ThreadId{1 + step % kThreads});
    carrier.Store(1 + kStep);
  }
  recorder->Finish();
  // A chunk takes under 30 bytes, and a part has more than half of its size in new ones.
  EXPECT_LE(ListParts(path_).size(), 1 + 10 * kThreads * 30 / 4000);
  EXPECT_EQ(ReadContents(ListParts(path_).rbegin()->second, true).checkpoints.size(), kThreads);
}

TEST_F(FlowFilterTest, PartStartsWithTheStackOfEveryThread) {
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
