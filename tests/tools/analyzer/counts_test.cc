#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"

namespace startrail {
namespace {

using By = CountsOperation::By;
using testing::HasSubstr;
using testing::Not;

TEST(Counts, MultiplyPathsOut) {
  Sample trace;
  trace.Flow(kMain, trace.RunOfMain({trace.circle, trace.circle}));
  EXPECT_EQ(trace.Counts(),
            "class\tmethod\tdescriptor\toffset\topcode\tcount\n"
            "App\tmain\t()V\t0\ticonst_0\t3\n"
            "App\tmain\t()V\t1\tifeq\t3\n"
            "App\tmain\t()V\t4\taload_0\t2\n"
            "App\tmain\t()V\t5\tinvokevirtual\t2\n"
            "App\tmain\t()V\t8\tnewarray\t2\n"
            "App\tmain\t()V\t10\tnop\t2\n"
            "App\tmain\t()V\t11\tpop\t2\n"
            "App\tmain\t()V\t12\tgoto\t2\n"
            "App\tmain\t()V\t15\treturn\t1\n"
            "lib.Shape\tdraw\t()V\t0\tfconst_0\t2\n"
            "lib.Shape\tdraw\t()V\t1\tpop\t2\n"
            "lib.Shape\tdraw\t()V\t2\treturn\t2\n");
  EXPECT_EQ(trace.Counts(By::kMethod),
            "class\tmethod\tdescriptor\tcount\nApp\tmain\t()V\t1\nlib.Shape\tdraw\t()V\t2\n");
  // 16 + 5 * 2 bytes, padded to 32.
  EXPECT_EQ(trace.Counts(By::kAllocation), "class\tcount\tbytes\nchar[]\t2\t64\n");
}

TEST(Counts, DoNotDependOnWhereChunksEnd) {
  Sample whole;
  Sample pieces;
  const std::vector<uint32_t> words = whole.RunOfMain({whole.circle, whole.square});
  for (const ThreadId thread : {kMain, Sample::kWorker}) whole.Flow(thread, words);
  for (const uint32_t word : words) {
    for (const ThreadId thread : {kMain, Sample::kWorker}) pieces.Flow(thread, {word});
  }
  for (const By by : {By::kInstruction, By::kMethod, By::kAllocation}) {
    EXPECT_EQ(pieces.Counts(by), whole.Counts(by));
  }
}

TEST(Counts, TakeAReachedPrefixOnce) {
  Sample trace;
  trace.Flow(kMain, {MakeWord(WordKind::kReached, trace.draw_start), trace.draw});
  EXPECT_THAT(trace.Counts(), HasSubstr("fconst_0\t1\nlib.Shape\tdraw\t()V\t1\tpop\t1\n"));
  EXPECT_THAT(trace.Counts(By::kMethod), HasSubstr("draw\t()V\t1\n"));
}

TEST(Counts, LeaveOutAPrefixReachedBeforeACheckpoint) {
  Sample trace;
  trace.writer().WriteCheckpoint({kMain, {{{trace.app.method, trace.app.test, true}}}});
  trace.Flow(kMain, {trace.app.leave});
  EXPECT_EQ(trace.Counts(),
            "class\tmethod\tdescriptor\toffset\topcode\tcount\nApp\tmain\t()V\t15\treturn\t1\n");
}

TEST(Counts, StopAtTheInstructionThatThrew) {
  Sample trace;
  const MainTokens& app = trace.app;
  trace.Flow(kMain, {app.enter, app.call, OperandWord(trace.circle),
                     MakeWord(WordKind::kUnwound, trace.draw_start),
                     MakeWord(WordKind::kCaught, app.call), app.handler, app.leave});
  const std::string counts = trace.Counts();
  EXPECT_THAT(counts, HasSubstr("5\tinvokevirtual\t1\nApp\tmain\t()V\t15\treturn\t1\n"));
  EXPECT_THAT(counts, testing::EndsWith("0\tfconst_0\t1\n"));
}

TEST(Counts, SumOneNameOverLoaders) {
  Sample trace;
  const MainTokens other = trace.AddApp("App", /*loader=*/2);
  trace.Flow(kMain, {trace.app.enter, trace.app.leave, other.enter, other.leave});
  EXPECT_THAT(trace.Counts(), testing::EndsWith("1\tifeq\t2\nApp\tmain\t()V\t15\treturn\t2\n"));
  EXPECT_EQ(trace.Counts(By::kMethod), "class\tmethod\tdescriptor\tcount\nApp\tmain\t()V\t2\n");
}

TEST(Counts, AddAllocationRecordsToOperands) {
  Sample trace;
  trace.Flow(kMain, trace.RunOfMain({trace.circle}));
  trace.Emit(kMain, RecordId::kObjectAlloc,
             {0, trace.chars, 5'000'000'000, true, trace.app.method, 8});
  EXPECT_EQ(trace.Counts(By::kAllocation), "class\tcount\tbytes\nchar[]\t2\t5000000032\n");
}

TEST(Counts, KeepNamesText) {
  Sample trace;
  const MainTokens odd = trace.AddApp("=1+1\t\x1b[2J\n");
  trace.Flow(kMain, {odd.enter, odd.leave});
  EXPECT_THAT(trace.Counts(By::kMethod), HasSubstr("\n'=1+1\\t\\u001b[2J\\n\tmain\t"));
}

TEST(Counts, RefuseATraceWithoutTheirEvents) {
  Sample trace("event MethodEntry {} event ObjectAlloc { class_id: yes; }");
  EXPECT_THAT(trace.Counts(), HasSubstr("needs event InstructionStart { recorded: yes; }"));
  EXPECT_THAT(trace.Counts(By::kAllocation),
              HasSubstr("ObjectAlloc { recorded: yes; size: yes; }"));
  EXPECT_THAT(trace.Counts(By::kMethod), Not(HasSubstr("needs")));
}

}  // namespace
}  // namespace startrail
