#include "agent/core/added_fields.h"

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kClass = "java/lang/Class";
constexpr std::string_view kMemberName = "java/lang/invoke/MemberName";

// StartrailProbes.java says what they are for.
constexpr std::array<MemberRef, 17> kFields = {{
    {kThread, "startrailCursor", "J"},
    {kThread, "startrailLimit", "J"},
    {kThread, "startrailSavedCursor", "J"},
    {kThread, "startrailCounters", "J"},
    {kThread, "startrailSavedCounters", "J"},
    {kThread, "startrailPauses", "J"},
    {kThread, "startrailStage", "J"},
    {kThread, "startrailGraph", "J"},
    {kThread, "startrailId", "J"},
    {kThread, "startrailMonitor", "Ljava/lang/Object;"},
    {kThread, "startrailUnused", "Ljava/lang/Object;"},
    {kClass, "startrailId", "I"},
    {kClass, "startrailTraits", "I"},
    {kClass, "startrailElement", "Ljava/lang/Class;"},
    {kClass, "startrailUnused", "Ljava/lang/Class;"},
    {kMemberName, "startrailCallee", "I"},
    {kMemberName, "startrailUnused", "I"},
}};

struct GrownClass {
  std::string_view name;
  const BootClass& type;
  uint64_t bytes = 0;
};

constinit std::array<GrownClass, 3> grown = {
    {{kThread, kThreadClass}, {kClass, kClassClass}, {kMemberName, kMemberNameClass}}};

}  // namespace

std::span<const MemberRef> PlanAddedFields(const VmStructs& structs) {
  const VmFlags flags(structs);
  const uint64_t alignment = flags.GetSmallNumber("ObjectAlignmentInBytes").value_or(8);
  const uint64_t reference = flags.GetBool("UseCompressedOops") == true ? 4 : 8;
  static auto* const names = new std::deque<std::string>;
  static auto* const fields = new std::vector(kFields.begin(), kFields.end());
  for (GrownClass& owner : grown) {
    for (const MemberRef& field : kFields) {
      if (field.owner == owner.name)
        owner.bytes += field.descriptor == "J" ? 8 : field.descriptor == "I" ? 4 : reference;
    }
    for (; owner.bytes % alignment != 0; owner.bytes += 8) {
      fields->push_back(
          {owner.name, names->emplace_back("startrailPadding" + std::to_string(owner.bytes)), "J"});
    }
  }
  return *fields;
}

uint64_t AddedBytes(Jni jni, jclass type) {
  for (const GrownClass& owner : grown) {
    if (owner.bytes != 0 && jni.IsSubclass(type, owner.type.Get(jni))) return owner.bytes;
  }
  return 0;
}

}  // namespace startrail
