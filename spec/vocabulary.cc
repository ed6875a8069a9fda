#include "spec/vocabulary.h"

#include <algorithm>

#include "proto/records/catalogue.h"

namespace startrail {
namespace {

struct StarJEvent {
  std::string_view name;
  std::vector<std::string_view> fields;
};

// *J took these names from JVMPI, the interface that came before JVMTI.
std::vector<StarJEvent> StarJEvents() {
  return {
      {"ArenaDelete", {"arena_id"}},
      {"ArenaNew", {"arena_id", "arena_name"}},
      {"ClassLoad",
       {"class_id", "class_name", "source_name", "num_interfaces", "num_methods", "methods",
        "num_static_fields", "statics", "num_instance_fields", "instances"}},
      {"ClassUnload", {"class_id"}},
      {"CompiledMethodLoad",
       {"method_id", "code_size", "code", "lineno_table_size", "lineno_table"}},
      {"CompiledMethodUnload", {"method_id"}},
      {"DataDumpRequest", {}},
      {"DataResetRequest", {}},
      {"GCFinish", {"used_objects", "used_object_space", "total_object_space"}},
      {"GCStart", {}},
      {"InstructionStart",
       {"method_id", "offset", "is_true", "key", "low", "hi", "chosen_pair_index", "pairs_total"}},
      {"JNIGlobalrefAlloc", {"obj_id", "ref_id"}},
      {"JNIGlobalrefFree", {"ref_id"}},
      {"JNIWeakGlobalrefAlloc", {"obj_id", "ref_id"}},
      {"JNIWeakGlobalrefFree", {"ref_id"}},
      {"JVMInitDone", {}},
      {"JVMShutDown", {}},
      {"MethodEntry", {"method_id"}},
      {"MethodEntry2", {"method_id", "obj_id"}},
      {"MethodExit", {"method_id"}},
      {"MonitorContendedEnter", {"object"}},
      {"MonitorContendedEntered", {"object"}},
      {"MonitorContendedExit", {"object"}},
      {"MonitorDump", {"data_len", "data", "num_traces", "traces"}},
      {"MonitorWait", {"object", "timeout"}},
      {"MonitorWaited", {"object", "timeout"}},
      {"ObjectAlloc", {"obj_id", "class_id", "size", "is_array", "arena_id"}},
      {"ObjectDump", {"data_len", "data"}},
      {"ObjectFree", {"obj_id"}},
      {"ObjectMove", {"obj_id", "arena_id", "new_obj_id", "new_arena_id"}},
      {"RawMonitorContendedEnter", {"name", "id"}},
      {"RawMonitorContendedEntered", {"name", "id"}},
      {"RawMonitorContendedExit", {"name", "id"}},
      {"ThreadEnd", {}},
      {"ThreadStart", {"thread_name", "group_name", "parent_name", "thread_id", "thread_env_id"}},
  };
}

std::vector<KnownEvent> ListKnownEvents() {
  std::vector<KnownEvent> events;
  for (const RecordType& type : Catalogue()) {
    if (HoldsValues(RecordId{type.id})) continue;
    if (type.kind != RecordKind::kEvent) continue;
    events.push_back({type.name, &type, {}});
    for (const Field& field : type.fields) events.back().fields.push_back(field.name);
  }
  for (const StarJEvent& old : StarJEvents()) {
    auto event = std::ranges::find(events, old.name, &KnownEvent::name);
    if (event == events.end()) event = events.insert(event, {old.name, nullptr, {}});
    for (const std::string_view field : old.fields) {
      if (std::ranges::count(event->fields, field) == 0) event->fields.push_back(field);
    }
  }
  return events;
}

}  // namespace

std::span<const KnownEvent> KnownEvents() {
  static const auto* const events = new std::vector<KnownEvent>(ListKnownEvents());
  return *events;
}

}  // namespace startrail
