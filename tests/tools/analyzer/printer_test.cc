#include "tools/analyzer/operations/printer.h"

#include <sstream>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyzer/operations/info.h"

namespace startrail {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr RecordFormat kStable{.ids = false, .times = false};

std::string Print(Sample& trace, const PrintFilter& filter = {}, RecordFormat format = kStable,
                  const RunPart& part = {}) {
  std::ostringstream out;
  Printer printer(filter, format, out);
  EXPECT_TRUE(trace.Replay(printer, {.part = part}).ok());
  return out.str();
}

PrintFilter With(std::vector<std::string> PrintFilter::*list, const std::string& glob) {
  PrintFilter filter;
  (filter.*list).push_back(glob);
  return filter;
}

TEST(Print, ExpandsTheFlowWithOnlyTheSelectedFields) {
  Sample trace(R"(event InstructionStart { offset: yes; receiver_class: yes; }
                  event MethodExit { method_id: yes; by_exception: yes; }
                  event ObjectAlloc { size: yes; is_array: yes; env_id: yes; })");
  const MainTokens& app = trace.app;
  trace.Flow(kMain, {app.enter, app.call});
  trace.Flow(kMain, {OperandWord(trace.circle), MakeWord(WordKind::kUnwound, trace.draw_start),
                     app.allocate, OperandWord(trace.chars), kOperandBit | 1, app.call});
  EXPECT_EQ(Print(trace),
            "InstructionStart offset=0\n"
            "InstructionStart offset=1\n"
            "InstructionStart offset=4\n"
            "InstructionStart offset=5 receiver_class=Circle\n"
            "InstructionStart offset=0\n"
            "MethodExit method_id=lib.Shape.draw()V by_exception=true\n"
            "InstructionStart offset=8\n"
            "ObjectAlloc env_id=main size=24 is_array=true\n"
            "InstructionStart offset=0\n"
            "InstructionStart offset=1\n"
            "InstructionStart offset=4\n"
            "InstructionStart offset=5\n");
}

TEST(Print, ShowsOutcomesKeysAndClockReadings) {
  using enum Opcode;
  Sample trace(
      "event InstructionStart { *: yes; method_id: no; env_id: no; }"
      "event MethodEntry { time: yes; }");
  const std::vector<CodeByte> code = {
      // clang-format off
      kIfeq, 0, 3,                                              // at 0
      kTableswitch, 0, 0, 0, 17, -1, -1, -1, -1, -1, -1, -1, -1,  // at 3: from -1 to -1
      0, 0, 0, 17,
      kLookupswitch, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2,           // at 20: two pairs
      0, 0, 0, 5, 0, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0,
      // clang-format on
  };
  const Token first = trace.AddTable(trace.AddClass({"S", {{"m", kAccStatic, code}}}).first_method,
                                     {{0, 0, 1, 0, Operands::kOutcome},
                                      {0, 3, 1, 0, Operands::kSwitchKey},
                                      {0, 20, 1, 0, Operands::kSwitchKey}});
  const auto operand = [](uint32_t value) { return kOperandBit | value; };
  trace.Emit(kMain, RecordId::kClock, {77});
  trace.Flow(kMain, {first, first + 2, operand(1), first + 3, operand(0xffff), operand(0xfffe),
                     first + 4, operand(1), operand(2), first + 4, operand(0), operand(2)});
  EXPECT_EQ(Print(trace, {}, {}),
            "MethodEntry time=77\n"
            "InstructionStart offset=0 is_true=true\n"
            "InstructionStart offset=3 key=-2 low=-1 hi=-1\n"
            "InstructionStart offset=20 key=65538 chosen_pair_index=1 pairs_total=2\n"
            "InstructionStart offset=20 key=2 chosen_pair_index=2 pairs_total=2\n");
}

TEST(Print, WritesJsonLines) {
  Sample trace("event InstructionStart { method_id: yes; offset: yes; env_id: yes; }");
  trace.Flow(kMain, {MakeWord(WordKind::kReached, trace.draw_start), trace.draw});
  const std::string start = R"({"event":"InstructionStart","env_id":1,"env_name":"main",)"
                            R"("method_id":1,"method_name":"lib.Shape.draw()V",)";
  EXPECT_EQ(Print(trace, {}, {.json = true}), start + R"("offset":0,"opcode":"fconst_0"})" + "\n" +
                                                  start + R"("offset":1,"opcode":"pop"})" + "\n" +
                                                  start + R"("offset":2,"opcode":"return"})" +
                                                  "\n");
}

TEST(Print, Filters) {
  Sample trace("event MethodEntry { method_id: yes; } event ObjectAlloc { class_id: yes; }");
  trace.Flow(kMain, trace.RunOfMain({trace.circle}));
  trace.Flow(Sample::kWorker, {trace.draw});
  const std::string main = "MethodEntry method_id=App.main()V\n";
  const std::string draw = "MethodEntry method_id=lib.Shape.draw()V\n";
  const std::string allocation = "ObjectAlloc class_id=char[]\n";
  EXPECT_EQ(Print(trace, With(&PrintFilter::events, "object*")), allocation);
  EXPECT_EQ(Print(trace, With(&PrintFilter::classes, "App")), main + allocation);
  EXPECT_EQ(Print(trace, With(&PrintFilter::classes, "char[]")), allocation);
  for (const char* method : {"draw", "lib.*.draw", "lib.Shape.draw()V"}) {
    EXPECT_EQ(Print(trace, With(&PrintFilter::methods, method)), draw + draw);
  }
  EXPECT_EQ(Print(trace, {}, kStable, {.threads = {"work*"}}), draw);
  EXPECT_EQ(Print(trace, {}, kStable, {.threads = {"2"}}), draw);
  EXPECT_EQ(Print(trace, {}, kStable, {.under = {"App.main"}}), main + draw + allocation);
  PrintFilter filter;
  filter.space = Space::kLib;
  EXPECT_EQ(Print(trace, filter), draw + draw);
  filter.limit = 1;
  EXPECT_EQ(Print(trace, filter), draw);
  EXPECT_THAT(
      std::string(With(&PrintFilter::events, "MethodEntyr").Check(trace.schema()).message()),
      HasSubstr("did you mean 'MethodEntry'"));
}

TEST(Print, LeavesOutWhatChangesBetweenRuns) {
  Sample trace("event MonitorWait { *: yes; }");
  const ClassId lambda =
      trace.AddClass({.name = "App$$Lambda/0x00007f01", .hidden = true}).class_id;
  trace.Emit(kMain, RecordId::kMonitorWait, {123, 45, lambda, -1});
  EXPECT_EQ(Print(trace, {}, {}),
            "MonitorWait env_id=1:main time=123 object=45 class_id=6:App$$Lambda/0x00007f01 "
            "timeout=-1\n");
  EXPECT_EQ(Print(trace), "MonitorWait env_id=main class_id=App$$Lambda timeout=-1\n");
}

TEST(Print, HandlesRecordTypesOfAnotherProducer) {
  TraceHeader header = Sample::HeaderFor("");
  const RecordType pool{900, "Pool", RecordKind::kEntity, {{"id"}, {"name", FieldType::kString}}};
  const RecordType drain{
      901,
      "Drain\x1b",
      RecordKind::kEvent,
      {{"pools", FieldType::kList, FieldRole::kReference, "Pool"}, {"raw", FieldType::kBytes}}};
  header.schema.types.insert(header.schema.types.end(), {pool, drain});
  Sample trace(header);
  EntryList entries;
  entries.AddRecord(0, pool, std::vector<Value>{7, "a \"b\"\n"});
  entries.AddRecord(0, drain, std::vector<Value>{"\7\11", "abc"});
  trace.writer().WriteChunk(ThreadId::kNone, 0, {}, entries);
  EXPECT_EQ(Print(trace, {}, {}), R"(Drain\u001b pools=[7:"a \"b\"\n",9:?] raw=(3-bytes))"
                                  "\n");
  EXPECT_EQ(Print(trace, {}, {.json = true}),
            R"({"event":"Drain\u001b","pools":[7,9],"pools_names":["a \"b\"\n","?"],"raw":"YWJj"})"
            "\n");
  EXPECT_EQ(Print(trace, With(&PrintFilter::events, "Pool")), R"(Pool name="a \"b\"\n")"
                                                              "\n");
}

std::string Info(Sample& trace, bool in_full) {
  std::ostringstream out;
  InfoOperation info(in_full, out);
  EXPECT_TRUE(trace.Replay(info).ok());
  return out.str();
}

TEST(Info, SumsUpAndListsOnRequest) {
  Sample trace("use metrics; event GCStart { counted: yes; }");
  trace.Flow(kMain, trace.RunOfMain({trace.circle}));
  trace.Emit(ThreadId::kNone, RecordId::kFlagChanged, {"DontCompileHugeMethods", "false"});
  for (const char* detail : {"a", "b", "c", "d"}) {
    trace.Emit(ThreadId::kNone, RecordId::kUntraced, {trace.shape, 0, "opaque", detail});
  }
  trace.Emit(ThreadId::kNone, RecordId::kUntraced,
             {trace.circle, trace.app.method, "too-large", "\x1b"});
  trace.Emit(kMain, RecordId::kLost, {"stack-overflow", "deep", 2});
  trace.footer().peak_buffer_bytes = 1'234'567;
  trace.footer().counted["GCStart"] = 12;
  const std::string info = Info(trace, false);
  for (const char* line : {"state +complete\n", "flow words +9\n", "memory +1,234,567 bytes\n",
                           "InstructionStart +14\n", "MethodExit +2\n", "GCStart +12 .counted",
                           "DontCompileHugeMethods +false\n", "opaque +4\n", "c\n +and 1 more",
                           "too-large +1\n +App.main..V: .u001b\n", "deep .count 2.\n"}) {
    EXPECT_THAT(info, ContainsRegex(line));
  }
  EXPECT_THAT(info, Not(HasSubstr("lib.Shape: d")));
  EXPECT_THAT(Info(trace, true), HasSubstr("lib.Shape: d"));
}

}  // namespace
}  // namespace startrail
