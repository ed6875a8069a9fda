#include "agent/core/engine_needs.h"

#include <algorithm>

namespace startrail {

bool NeedsEngine(const Spec& spec) {
  using enum RecordId;
  constexpr std::array kFromCode = {
      kMethodEntry,    kMethodEntry2,         kMethodExit,   kInstructionStart, kObjectAlloc,
      kVmObjectAlloc,  kObjectFree,           kFieldAccess,  kArrayAccess,      kExceptionThrow,
      kExceptionCatch, kMonitorContendedExit, kMonitorEnter, kMonitorExit,      kMonitorNotify,
      kThreadPark,     kThreadParked};
  return !spec.heap_dump_methods.empty() || spec.HasMethodWindow() ||
         std::ranges::any_of(kFromCode, [&](RecordId event) { return spec.Wants(event); });
}

bool CanDeferTags(const Spec& spec) {
  const auto names_old_objects = [](const RecordType& type) {
    const RecordId id{type.id};
    return id != RecordId::kObjectAlloc && id != RecordId::kObjectFree &&
           (type.FindField("obj_id") || type.FindField("object"));
  };
  return spec.Wants(RecordId::kObjectFree) && spec.heap_dump_methods.empty() &&
         std::ranges::none_of(spec.schema.types, names_old_objects);
}

bool NeedsClassFiles(const Spec& spec) {
  return NeedsEngine(spec) || std::ranges::any_of(kClassFileFields, [&](const char* field) {
           return spec.Has(RecordId::kClassLoad, field);
         });
}

}  // namespace startrail
