#include "tools/analyzer/operations/checker.h"

#include <algorithm>
#include <random>
#include <sstream>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyzer/operations/info.h"
#include "tools/analyzer/operations/printer.h"

namespace startrail {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Check : public testing::Test, public Sample {
 protected:
  Verdict Judge() {
    Checker checker;
    EXPECT_TRUE(Replay(checker).ok());
    return checker.verdict();
  }

  std::vector<std::string> FaultsOf(const std::vector<uint32_t>& words) {
    Flow(kMain, words);
    return Judge().faults;
  }

  const uint32_t receiver_ = OperandWord(circle);
  const uint32_t caught_ = MakeWord(WordKind::kCaught, app.call);
};

TEST_F(Check, PassesLoopsExceptionsAndReachedPaths) {
  Flow(kWorker, RunOfMain({circle, square}));
  EXPECT_THAT(
      FaultsOf({app.enter, app.call, receiver_, MakeWord(WordKind::kUnwound, draw_start), caught_,
                app.handler, MakeWord(WordKind::kReached, app.test), draw, app.leave}),
      IsEmpty());
  EXPECT_THAT(Judge().notes, IsEmpty());
}

TEST_F(Check, FindsCallsWhoseTracedCalleeHasNoEntry) {
  std::vector<uint32_t> without_two = RunOfMain({circle, circle, circle});
  for (int i = 0; i < 2; ++i) without_two.erase(std::ranges::find(without_two, draw));
  EXPECT_THAT(FaultsOf(without_two),
              ElementsAre("calls of lib.Shape.draw()V have no entry: it has 1 entries for at least "
                          "3 calls, most from App.main()V"));
  std::ostringstream text;
  InfoOperation info(/*in_full=*/false, text);
  ASSERT_TRUE(Replay(info).ok());
  EXPECT_THAT(text.str(), HasSubstr("lib.Shape.draw()V: it has 1 entries for at least 3 calls"));
}

TEST_F(Check, FindsAPathThatDoesNotContinueItsFrame) {
  EXPECT_THAT(
      FaultsOf({app.enter, app.call, receiver_, app.again}),
      ElementsAre("a path does not continue where its frame stood: App.main()V at offset 10 "
                  "on thread main, after offset 5"));
}

TEST_F(Check, FindsAMethodThatStartsInItsMiddle) {
  EXPECT_THAT(FaultsOf({app.enter, app.again}), ElementsAre(HasSubstr("starts past its first")));
}

TEST_F(Check, FindsACatchWithoutAHandler) {
  EXPECT_THAT(FaultsOf({app.enter, MakeWord(WordKind::kCaught, app.test), app.handler}),
              ElementsAre(HasSubstr("no handler")));
}

TEST_F(Check, FindsAnEntryWithoutAnExit) {
  EXPECT_THAT(FaultsOf({app.enter, app.call, receiver_, draw_start, caught_}),
              ElementsAre(HasSubstr("an entry has no exit, though its caller goes on: lib.Shape")));
}

TEST_F(Check, FindsAnExitWithoutAnEntry) {
  EXPECT_THAT(FaultsOf({draw_start, app.leave}), ElementsAre(HasSubstr("runs without an entry")));
}

TEST_F(Check, FindsAReturnFromTheMiddle) {
  EXPECT_THAT(FaultsOf({app.enter, app.test, app.bare_return}),
              ElementsAre(HasSubstr("returns without a return instruction")));
}

TEST_F(Check, FindsAFrameWithoutInstructions) {
  EXPECT_THAT(FaultsOf({app.enter, app.bare_return}), ElementsAre(HasSubstr("without a return")));
}

TEST_F(Check, AllowsThatOfAnUntracedMethod) {
  Emit(ThreadId::kNone, RecordId::kUntraced, {0, app.method, "too-large", ""});
  EXPECT_THAT(FaultsOf({app.enter, app.bare_return}), IsEmpty());
}

TEST_F(Check, FindsMissingAndStrayOperandsAndUnknownTokens) {
  EXPECT_THAT(FaultsOf({receiver_, 9999, app.enter, app.call, draw}),
              ElementsAre(HasSubstr("no flow table: 9999"), HasSubstr("follows no token"),
                          HasSubstr("lacks its operand")));
}

TEST_F(Check, FindsTablesThatTheBytecodeDoesNotAllow) {
  const Token first = AddTable(app.method, {{0, 0, 1, FlowNode::kEnters},
                                            {1, 15, 1, FlowNode::kEnters | FlowNode::kLeaves},
                                            {0, 0, 1, FlowNode::kEnters | FlowNode::kLeaves},
                                            {0, 2, 1, FlowNode::kEnters}});
  EXPECT_THAT(FaultsOf({first + 3, first + 4, first + 5}),
              ElementsAre(HasSubstr("is not in the trace"), HasSubstr("without a return"),
                          HasSubstr("outside the bytecode"), HasSubstr("takes a step")));
}

TEST_F(Check, FindsEntitiesUsedBeforeTheyAreDescribed) {
  Emit(kMain, RecordId::kClassLoad, {0, 6});
  Flow(ThreadId{3}, {app.enter, app.call, OperandWord(ClassId{6})});
  AddClass({"Late"});
  EXPECT_THAT(Judge().faults,
              ElementsAre(HasSubstr("ClassLoad.class_id names a Class"),
                          HasSubstr("belongs to a Thread"), HasSubstr("an operand names")));
}

TEST_F(Check, FindsACheckpointThatDisagrees) {
  Flow(kMain, {app.enter, app.test});
  writer().WriteCheckpoint({kMain, {{{app.method, app.test, false}}}});
  writer().WriteCheckpoint({kMain, {{{app.method, app.again, false}}}});
  EXPECT_THAT(Judge().faults,
              ElementsAre("a checkpoint disagrees with the flow before it: thread main"));
}

TEST_F(Check, AllowsOpenFramesOnLiveThreadsAndOnTheOneThatExits) {
  Flow(kMain, {app.enter, app.call, receiver_});
  Emit(kMain, RecordId::kThreadEnd, {0});
  Flow(kWorker, {app.enter});
  EXPECT_THAT(Judge().faults, IsEmpty());
  EXPECT_THAT(Judge().notes, ElementsAre("threads with open frames at the end: 2"));
}

TEST_F(Check, FindsThreadsThatEndWithOpenFrames) {
  for (const ThreadId thread : {kMain, kWorker}) {
    Flow(thread, {app.enter});
    Emit(thread, RecordId::kThreadEnd, {0});
  }
  EXPECT_THAT(Judge().faults, ElementsAre(HasSubstr("threads end with entries")));
}

TEST_F(Check, ExcusesBreaksOnlyOnTheThreadThatLostSomething) {
  Flow(kWorker, {app.enter, app.again});
  Emit(kWorker, RecordId::kLost, {"stack-overflow", "", 1});
  EXPECT_THAT(FaultsOf({draw_start, app.leave}), ElementsAre(HasSubstr("on thread main")));
  EXPECT_THAT(Judge().notes, Contains(HasSubstr("where something was lost, a method starts past")));
}

TEST_F(Check, FailsACutTrace) {
  Flow(kMain, RunOfMain({}));
  Cut();
  EXPECT_THAT(Judge().faults, ElementsAre(HasSubstr("test.trail")));
}

TEST(CheckOfSteps, CountsTheFramesThatSingleStepHid) {
  TraceHeader header = Sample::HeaderFor("use bytecode;");
  header.engine = "step";
  Sample trace(header);
  trace.Flow(kMain, {trace.app.enter, trace.app.bare_return});
  Checker checker;
  ASSERT_TRUE(trace.Replay(checker).ok());
  EXPECT_THAT(checker.verdict().faults, IsEmpty());
  EXPECT_THAT(checker.verdict().notes, ElementsAre("frames whose instructions SingleStep hid: 1"));
}

TEST(CheckWithoutFrames, PassesAllocationsInAnyOrder) {
  Sample trace("use alloc;");
  std::vector<Token> sites;
  for (const MethodId method : {trace.app.method, MethodId{1}}) {
    sites.push_back(2 + trace.AddTable(method, {{0, 0, 0, 0, Operands::kInstance}}));
  }
  for (const int site : {0, 1, 0}) trace.Flow(kMain, {sites[site], OperandWord(trace.circle)});
  Checker checker;
  ASSERT_TRUE(trace.Replay(checker).ok());
  EXPECT_THAT(checker.verdict().faults, IsEmpty());
  EXPECT_EQ(trace.Metric("base.bytes", Space::kApp), "48");
}

// Checksums cannot catch a producer that writes nonsense.
TEST(Nonsense, IsReportedAndCrashesNoOperation) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat
  const auto below = [&](uint32_t bound) { return static_cast<uint32_t>(random() % bound); };
  for (int round = 0; round < 200; ++round) {
    Sample trace;
    std::vector<FlowNode> nodes;
    for (uint32_t i = 0; i < 8; ++i) {
      nodes.push_back({below(i + 3), static_cast<uint16_t>(below(20)),
                       static_cast<uint16_t>(below(3)), static_cast<uint8_t>(below(32)),
                       static_cast<Operands>(below(7))});
    }
    trace.AddTable(MethodId{1 + below(4)}, nodes);
    for (int chunk = 0; chunk < 6; ++chunk) {
      std::vector<uint32_t> words(50);
      for (uint32_t& word : words) {
        word = below(4) == 0 ? kOperandBit | below(8)
                             : MakeWord(static_cast<WordKind>(below(2) * below(4)), 1 + below(24));
      }
      trace.Flow(ThreadId{below(3) + 1}, words);
      trace.writer().WriteCheckpoint(
          {kWorker, {{{MethodId{below(4)}, below(24), below(2) == 0}}, below(24)}});
    }
    Checker checker;
    std::ostringstream printed;
    Printer printer({}, {}, printed);
    ASSERT_TRUE(trace.Replay(checker).ok());
    ASSERT_TRUE(trace.Replay(printer).ok());
    EXPECT_THAT(checker.verdict().faults, testing::Not(IsEmpty()));
    EXPECT_EQ(trace.Report().results.size(), 46 + 31);
    EXPECT_THAT(trace.Counts(), testing::StartsWith("class\t"));
  }
}

}  // namespace
}  // namespace startrail
