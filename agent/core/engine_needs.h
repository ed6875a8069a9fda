// Which of the agent's costly parts a spec calls for.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "spec/spec.h"

namespace startrail {

// The class that probes call. It is no part of the program, so no trace or dump shows it.
inline constexpr std::string_view kProbesClassSignature = "Ljava/lang/StartrailProbes;";

// The fields of ClassLoad that come from the class file.
inline constexpr std::array kClassFileFields = {"source_name", "num_interfaces",     "num_methods",
                                                "methods",     "num_static_fields",  "statics",
                                                "instances",   "num_instance_fields"};

// Whether any event comes from watching the code run.
inline bool NeedsEngine(const Spec& spec) {
  using enum RecordId;
  constexpr std::array kFromCode = {
      kMethodEntry,    kMethodEntry2,         kMethodExit,   kInstructionStart, kObjectAlloc,
      kVmObjectAlloc,  kObjectFree,           kFieldAccess,  kArrayAccess,      kExceptionThrow,
      kExceptionCatch, kMonitorContendedExit, kMonitorEnter, kMonitorExit,      kMonitorNotify,
      kThreadPark,     kThreadParked,         kTaskHandOff,  kTaskStart,        kTaskEnd,
      kTaskDrop,       kObjectGraph};
  return spec.repeatable || !spec.heap_dump_methods.empty() || spec.HasMethodWindow() ||
         std::ranges::any_of(kFromCode, [&](RecordId event) { return spec.Wants(event); });
}

// Whether the agent must see class files, which turns class-data sharing off.
inline bool NeedsClassFiles(const Spec& spec) {
  return NeedsEngine(spec) || std::ranges::any_of(kClassFileFields, [&](const char* field) {
           return spec.Has(RecordId::kClassLoad, field);
         });
}

// Whether events look up the ids of objects so seldom that new objects need no tag until then.
inline bool CanDeferTags(const Spec& spec) {
  const auto names_old_objects = [](const RecordType& type) {
    const RecordId id{type.id};
    return id != RecordId::kObjectAlloc && id != RecordId::kObjectFree &&
           (type.FindField("obj_id") || type.FindField("object"));
  };
  return spec.Wants(RecordId::kObjectFree) && !spec.Wants(RecordId::kObjectGraph) &&
         spec.heap_dump_methods.empty() && spec.values.empty() &&
         std::ranges::none_of(spec.schema.types, names_old_objects);
}

}  // namespace startrail
