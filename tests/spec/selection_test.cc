#include <string>

#include "gtest/gtest.h"
#include "tests/spec/helpers.h"

namespace startrail {
namespace {

std::string Alloc(std::string_view text) { return Selected(MustParse(text), "ObjectAlloc"); }

TEST(Selection, HoldsOnlyWhatIsAskedFor) {
  const Spec spec = MustParse("event ObjectAlloc { recorded: yes; size: on; class_id: true }");
  EXPECT_EQ(Selected(spec, "ObjectAlloc"), "(class_id size)");
  EXPECT_TRUE(spec.Has(RecordId::kObjectAlloc, "size"));
  EXPECT_FALSE(spec.Has(RecordId::kObjectAlloc, "obj_id"));
  EXPECT_FALSE(spec.Wants(RecordId::kMethodEntry));
  EXPECT_NE(spec.schema.Find("Class"), nullptr);
  EXPECT_EQ(spec.warning, "");
}

TEST(Selection, LaterBlocksOverrideFieldByField) {
  EXPECT_EQ(Alloc("event Object* { obj_id: yes; size: yes; }"
                  "event ObjectAlloc { obj_id: no; class_id: yes; }"),
            "(class_id size)");
  EXPECT_EQ(Alloc("event ObjectAlloc { size: yes; } event * { recorded: off; }"), "absent");
}

TEST(Selection, TheLatestDefaultFillsLaterBlocksOnly) {
  EXPECT_EQ(Alloc("default { size: yes; env_id: yes; } event ObjectAlloc {}"), "(env_id size)");
  EXPECT_EQ(Alloc("event ObjectAlloc {} default { size: yes; }"), "()");
  EXPECT_EQ(Alloc("default { size: yes; } default { obj_id: yes; } event ObjectAlloc {}"),
            "(obj_id)");
  EXPECT_EQ(Alloc("default { recorded: yes; }"), "absent");
  EXPECT_EQ(Alloc("default { recorded: no; } event ObjectAlloc { size: yes; }"), "absent");
}

TEST(Selection, ADefaultReplacesADefaultButNeverAChoice) {
  EXPECT_EQ(Alloc("default { size: yes; } event Obj* {} default { size: no; } event Obj* {}"),
            "()");
  EXPECT_EQ(Alloc("default { recorded: yes; } event ObjectAlloc { recorded: no; } event Obj* {}"),
            "absent");
}

TEST(Selection, FieldGlobsLeaveRecordedAndCountedAlone) {
  EXPECT_EQ(Alloc("event ObjectAlloc { *_id: yes; }"), "(env_id obj_id class_id method_id)");
  EXPECT_EQ(Alloc("default { recorded: yes; *: yes; } event ObjectAlloc { *: no; s?ze: yes; }"),
            "(size)");
}

TEST(Selection, TakingAFieldAwaySelectsNoEvent) {
  const Spec spec = MustParse("use gc; event * { time: no; }");
  EXPECT_EQ(Selected(spec, "GCStart"), "(env_id)");
  EXPECT_FALSE(spec.Wants(RecordId::kInstructionStart));
}

TEST(Selection, CountedKeepsATotalOnly) {
  EXPECT_EQ(Alloc("event ObjectAlloc { counted: yes; size: yes; }"), "counted");
  EXPECT_EQ(Alloc("event ObjectAlloc { recorded: no; counted: yes; }"), "counted");
  EXPECT_EQ(Alloc("default { recorded: yes; } event ObjectAlloc { counted: yes; }"), "counted");
  EXPECT_EQ(Alloc("use alloc; event ObjectAlloc { counted: yes; }"), "counted");
  EXPECT_EQ(Alloc("use all; event ObjectAlloc { counted: yes; }"), "counted");
  EXPECT_EQ(Alloc("default { counted: yes; } event ObjectAlloc { recorded: yes; }"), "()");
  EXPECT_EQ(Alloc("event ObjectAlloc { recorded: yes; counted: yes; }"), "()");
}

TEST(Selection, ReceiverIdsImplyReceiverClasses) {
  const std::string entries = "event MethodEntry2 { obj_id: yes; }";
  const auto instructions = [](const std::string& text) {
    return Selected(MustParse(text), "InstructionStart");
  };
  EXPECT_EQ(instructions(entries + "event Instr* { offset: yes; }"), "(offset receiver_class)");
  EXPECT_EQ(instructions(entries + "event Instr* { offset: yes; receiver_class: no; }"),
            "(offset)");
  EXPECT_EQ(instructions("event MethodEntry2 {} event Instr* { offset: yes; }"), "(offset)");
  EXPECT_EQ(instructions(entries), "absent");
}

TEST(Selection, NamesWhatCannotBeRecordedInOneWarning) {
  const Spec spec = MustParse(R"(
    default { recorded: yes; arena_id: yes; }
    event Arena* {}
    event ObjectMove { new_obj_id: yes; }
    event JNI*ref* { recorded: no; }
    event ObjectAlloc { size: yes; })");
  EXPECT_EQ(spec.warning,
            "these cannot be recorded, and are left out: ArenaDelete, ArenaNew, "
            "ObjectAlloc.arena_id, ObjectMove");
  EXPECT_EQ(Selected(spec, "ObjectAlloc"), "(size)");
  EXPECT_EQ(Selected(spec, "ObjectMove"), "absent");
}

TEST(Selection, ABareStarMeansWhatCanBeRecorded) {
  EXPECT_EQ(MustParse("event * { *: yes; }").warning, "");
}

TEST(Selection, WarnsOfASpecThatSelectsNothing) {
  EXPECT_NE(MustParse("scope { include class a.*; }").warning, "");
  EXPECT_EQ(MustParse("heapdump { method a.B.c; }").warning, "");
}

TEST(Expand, PrintsTheSpecWithoutGlobsOrDefaults) {
  const Spec spec = MustParse(R"(
    default { env_id: yes; }
    event ObjectA* { s*: yes; }
    event MethodEntry { counted: yes; }
    scope { exclude thread "say \"hi\""; include method a.B::run; include class c.*; })");
  EXPECT_EQ(spec.Expand(), R"(event MethodEntry {
  counted: yes;
}
event ObjectAlloc {
  recorded: yes;
  env_id: yes;
  size: yes;
}
scope {
  include method "a.B.run";
  include class "c.*";
  exclude thread "say \"hi\"";
}
)");
  EXPECT_EQ(MustParse(spec.Expand()).Expand(), spec.Expand());
}

TEST(Expand, KeepsARefusedReceiverClassOff) {
  const Spec spec = MustParse("use all; event InstructionStart { receiver_class: no; }");
  EXPECT_FALSE(MustParse(spec.Expand()).Has(RecordId::kInstructionStart, "receiver_class"));
}

}  // namespace
}  // namespace startrail
