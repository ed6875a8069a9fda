#include "spec/presets.h"

#include <string>

#include "gtest/gtest.h"
#include "tests/spec/helpers.h"

namespace startrail {
namespace {

using enum RecordId;

// The presets that record the field, or with no field the event.
std::string PresetsWith(RecordId event, std::string_view field = "") {
  std::string names;
  for (const Preset& preset : Presets()) {
    const Spec spec = *LoadSpec(preset.name);
    if (field.empty() ? spec.Wants(event) : spec.Has(event, field)) {
      names.append(names.empty() ? "" : " ").append(preset.name);
    }
  }
  return names;
}

TEST(Presets, LoadQuietlyAndExpandToThemselves) {
  for (const Preset& preset : Presets()) {
    const absl::StatusOr<Spec> spec = LoadSpec(preset.name);
    ASSERT_TRUE(spec.ok()) << spec.status();
    EXPECT_EQ(spec->warning, "") << preset.name;
    EXPECT_EQ(MustParse(spec->Expand()).Expand(), spec->Expand());
  }
}

TEST(Presets, AllHaveJvmThreadClassAndGcEvents) {
  for (const RecordId event : {kJvmInitDone, kJvmShutDown, kThreadStart, kThreadEnd, kClassLoad,
                               kClassUnload, kGcStart, kGcFinish}) {
    EXPECT_EQ(PresetsWith(event, "time"),
              "all alloc bytecode calls counts gc graph heap lifetimes locks metrics");
  }
}

TEST(Presets, AddTheirOwnEvents) {
  EXPECT_EQ(PresetsWith(kMethodEntry), "all bytecode calls counts metrics");
  EXPECT_EQ(PresetsWith(kMethodExit, "by_exception"), "all bytecode calls metrics");
  EXPECT_EQ(PresetsWith(kInstructionStart, "offset"), "all bytecode metrics");
  EXPECT_EQ(PresetsWith(kInstructionStart, "receiver_class"), "all metrics");
  EXPECT_EQ(PresetsWith(kMethodEntry2), "all");
  EXPECT_EQ(PresetsWith(kObjectAlloc, "size"), "all alloc graph lifetimes metrics");
  EXPECT_EQ(PresetsWith(kObjectFree), "all lifetimes");
  EXPECT_EQ(PresetsWith(kMonitorContendedEnter), "all counts locks metrics");
  EXPECT_EQ(PresetsWith(kMonitorWait), "all locks");
  EXPECT_EQ(PresetsWith(kThreadPark), "all locks");
  EXPECT_EQ(PresetsWith(kMethodEntry, "time"), "all");
  EXPECT_EQ(PresetsWith(kInstructionStart, "is_true"), "all");
}

TEST(Presets, PayForTagsAndTheClassFileHookOnlyWhereNeeded) {
  EXPECT_EQ(PresetsWith(kThreadStart, "thread_id"), "all lifetimes locks");
  EXPECT_EQ(PresetsWith(kObjectAlloc, "obj_id"), "all lifetimes");
  EXPECT_EQ(PresetsWith(kMonitorContendedEnter, "object"), "all locks");
  EXPECT_EQ(PresetsWith(kClassLoad, "methods"),
            "all alloc bytecode calls counts graph lifetimes metrics");
}

TEST(Presets, AllIsTheWholeCatalogueButForCountsValuesAndTheGraph) {
  const Schema schema = LoadSpec("ALL")->schema;
  ASSERT_EQ(schema.types.size(), Catalogue().size() - 10);
  for (const RecordType& type : Catalogue()) {
    if (type.name == "PathCounts" || type.name == "AllocationCounts" ||
        HoldsValues(RecordId{type.id}) || IsPartOfGraph(RecordId{type.id}))
      continue;
    EXPECT_EQ(schema.Find(type.name)->fields.size(), type.fields.size()) << type.name;
  }
}

TEST(Presets, CountsDivideOnlyWhatIsCounted) {
  const Spec counts = MustParse("use counts;");
  for (const char* event : {"InstructionStart", "MethodEntry", "ObjectAlloc"}) {
    EXPECT_EQ(Selected(counts, event), "counted") << event;
  }
  EXPECT_TRUE(NeedsOnlyCounters(counts.schema, counts.window));
  EXPECT_TRUE(counts.Has(kPathCounts, "exceptions"));

  const Spec mixed = MustParse("use counts; use bytecode;");
  EXPECT_FALSE(mixed.Wants(kPathCounts));
  EXPECT_TRUE(mixed.Wants(kAllocationCounts));
  EXPECT_FALSE(NeedsOnlyCounters(mixed.schema, mixed.window));

  EXPECT_FALSE(MustParse("event * { counted: yes; }").Wants(kPathCounts));
  EXPECT_FALSE(MustParse("use counts; scope { include class A; }").Has(kPathCounts, "exceptions"));
}

TEST(Presets, KeepTheirDefaultsToThemselves) {
  EXPECT_EQ(Selected(MustParse("use gc; event MonitorWait {}"), "MonitorWait"), "()");
  EXPECT_EQ(Selected(MustParse("default { obj_id: yes; } use alloc;"), "ObjectAlloc"),
            Selected(MustParse("use alloc;"), "ObjectAlloc"));
}

}  // namespace
}  // namespace startrail
