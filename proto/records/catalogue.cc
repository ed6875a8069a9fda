#include "proto/records/catalogue.h"

#include <utility>
#include <vector>

namespace startrail {
namespace {

Field Number(const char* name) { return {name, FieldType::kUnsigned, FieldRole::kLabel}; }
Field Signed(const char* name) { return {name, FieldType::kSigned, FieldRole::kLabel}; }
Field Flag(const char* name) { return {name, FieldType::kBool, FieldRole::kLabel}; }
Field Text(const char* name) { return {name, FieldType::kString, FieldRole::kLabel}; }
Field Bytes(const char* name) { return {name, FieldType::kBytes, FieldRole::kLabel}; }
Field Numbers(const char* name) { return {name, FieldType::kList, FieldRole::kLabel}; }
Field Amount(const char* name) { return {name, FieldType::kUnsigned, FieldRole::kAmount}; }
Field Coordinate(const char* name) { return {name, FieldType::kUnsigned, FieldRole::kCoordinate}; }
Field Relative(Field field) {
  field.relative = true;
  return field;
}
Field Reference(const char* name, const char* entity, FieldType type = FieldType::kUnsigned) {
  return {name, type, FieldRole::kReference, entity};
}

void AddType(std::vector<RecordType>& types, RecordId id, const char* name, RecordKind kind,
             std::vector<Field> fields) {
  const auto number = static_cast<uint32_t>(id);
  if (types.size() < number) types.resize(number);
  types[number - 1] = {number, name, kind, std::move(fields)};
}

void AddEntitiesAndTables(std::vector<RecordType>& types) {
  using enum RecordId;
  using enum RecordKind;
  const Field class_id = Reference("class_id", "Class");
  const Field method_id = Reference("method_id", "Method");
  AddType(types, kThread, "Thread", kEntity, {Number("id"), Text("name"), Flag("virtual")});
  AddType(types, kClass, "Class", kEntity,
          {Number("id"), Text("name"), Number("loader"), Flag("library"), Flag("hidden")});
  AddType(types, kMethod, "Method", kEntity,
          {Number("id"), class_id, Text("name"), Text("descriptor"), Number("access_flags")});

  // The methods of the class file have consecutive ids, in its order.
  AddType(types, kClassFile, "ClassFile", kTable,
          {class_id, Reference("first_method_id", "Method"), Bytes("bytes")});
  // An object takes base_size + length * element_size bytes, rounded up to the alignment.
  AddType(types, kClassLayout, "ClassLayout", kTable,
          {class_id, Amount("base_size"), Amount("element_size"), Amount("alignment")});
  AddType(types, kFlowTable, "FlowTable", kTable,
          {method_id, Number("first_token"), Bytes("nodes")});
  // Nothing after it names the class, its methods or their tokens.
  AddType(types, kClassRetired, "ClassRetired", kTable, {class_id});
  AddType(types, kUntraced, "Untraced", kTable,
          {class_id, method_id, Text("reason"), Text("detail")});
  AddType(types, kFlagChanged, "FlagChanged", kTable, {Text("name"), Text("value")});
}

// docs/format.md describes these, and proto/graph/ reads the words.
void AddGraphTypes(std::vector<RecordType>& types) {
  using enum RecordId;
  using enum RecordKind;
  const Field class_id = Reference("class_id", "Class");
  AddType(types, kObjectGraph, "ObjectGraph", kEvent,
          {Number("log"), Number("block"), Number("clock"), Bytes("words")});
  AddType(types, kGraphCollected, "GraphCollected", kNote, {Number("clock")});
  AddType(types, kGraphSites, "GraphSites", kTable,
          {Reference("method_id", "Method"), Number("first_site"), Amount("count")});
  AddType(types, kFieldSite, "FieldSite", kTable,
          {Reference("method_id", "Method"), Number("site"), class_id, Number("position")});
  AddType(types, kClassFields, "ClassFields", kTable,
          {class_id, Reference("super_id", "Class"), Text("names"), Numbers("positions")});
}

std::vector<RecordType> BuildCatalogue() {
  using enum RecordId;
  using enum RecordKind;
  std::vector<RecordType> types;
  const auto add = [&](RecordId id, const char* name, RecordKind kind, std::vector<Field> fields) {
    AddType(types, id, name, kind, std::move(fields));
  };
  // Nanoseconds since the agent started.
  const Field time = Relative({"time", FieldType::kUnsigned, FieldRole::kTime});
  const Field class_id = Reference("class_id", "Class");
  const Field method_id = Reference("method_id", "Method");
  const Field offset = Coordinate("offset");
  const Field obj_id = Relative(Coordinate("obj_id"));
  const Field object = Relative(Coordinate("object"));

  AddEntitiesAndTables(types);
  // Only with a window in the spec. The state is "waiting", "open" or "closed".
  add(kWindow, "Window", kTable, {time, Text("state")});
  add(kLost, "Lost", kNote, {Text("reason"), Text("detail"), Amount("count")});
  // The time of the thread's next MethodEntry or MethodExit.
  add(kClock, "Clock", kNote, {time});

  add(kJvmInitDone, "JVMInitDone", kEvent, {time});
  add(kJvmShutDown, "JVMShutDown", kEvent, {time});
  add(kThreadStart, "ThreadStart", kEvent,
      {time, Text("thread_name"), Text("group_name"), Text("parent_name"), Coordinate("thread_id"),
       Reference("thread_env_id", "Thread")});
  add(kThreadEnd, "ThreadEnd", kEvent, {time});
  add(kClassLoad, "ClassLoad", kEvent,
      {time, class_id, Text("class_name"), Text("source_name"), Amount("num_interfaces"),
       Amount("num_methods"), Reference("methods", "Method", FieldType::kList),
       Amount("num_static_fields"), Text("statics"), Amount("num_instance_fields"),
       Text("instances")});
  add(kClassUnload, "ClassUnload", kEvent, {time, class_id});
  add(kMethodEntry, "MethodEntry", kEvent, {method_id, time});
  add(kMethodEntry2, "MethodEntry2", kEvent,
      {method_id, obj_id, Reference("receiver_class", "Class")});
  add(kMethodExit, "MethodExit", kEvent, {method_id, Flag("by_exception"), time});
  add(kInstructionStart, "InstructionStart", kEvent,
      {method_id, offset, Reference("receiver_class", "Class"), Flag("is_true"), Signed("key"),
       Signed("low"), Signed("hi"), Signed("chosen_pair_index"), Number("pairs_total")});
  add(kObjectAlloc, "ObjectAlloc", kEvent,
      {obj_id, class_id, Amount("size"), Flag("is_array"), method_id, offset});
  add(kVmObjectAlloc, "VMObjectAlloc", kEvent,
      {obj_id, class_id, Amount("size"), Flag("is_array"), method_id, offset});
  add(kObjectFree, "ObjectFree", kEvent, {obj_id});
  add(kFieldAccess, "FieldAccess", kEvent, {obj_id, class_id, Flag("is_write"), method_id, offset});
  add(kArrayAccess, "ArrayAccess", kEvent,
      {obj_id, class_id, Coordinate("index"), Flag("is_write"), method_id, offset});
  const Field exception_id = Coordinate("exception_id");
  add(kExceptionThrow, "ExceptionThrow", kEvent,
      {time, obj_id, class_id, method_id, offset, exception_id, Flag("rethrow")});
  add(kExceptionCatch, "ExceptionCatch", kEvent,
      {time, obj_id, class_id, method_id, offset, exception_id});
  add(kGcStart, "GCStart", kEvent, {time});
  add(kGcFinish, "GCFinish", kEvent,
      {time, Amount("used_before"), Amount("used_object_space"), Amount("total_object_space"),
       Text("cause"), Text("kind")});
  const std::vector<Field> at_monitor = {time, object, class_id, method_id, offset};
  add(kMonitorContendedEnter, "MonitorContendedEnter", kEvent, at_monitor);
  add(kMonitorContendedEntered, "MonitorContendedEntered", kEvent, at_monitor);
  add(kMonitorContendedExit, "MonitorContendedExit", kEvent, at_monitor);
  add(kMonitorEnter, "MonitorEnter", kEvent, at_monitor);
  add(kMonitorExit, "MonitorExit", kEvent, at_monitor);
  add(kMonitorNotify, "MonitorNotify", kEvent,
      {time, object, class_id, method_id, offset, Flag("all")});
  add(kThreadPark, "ThreadPark", kEvent, {time, object, class_id});
  add(kThreadParked, "ThreadParked", kEvent, {time, object, class_id});
  add(kMonitorWait, "MonitorWait", kEvent, {time, object, class_id, Signed("timeout")});
  add(kMonitorWaited, "MonitorWaited", kEvent, {time, object, class_id, Flag("timeout")});
  // The table is pairs of an offset in the machine code and the source line that starts there.
  add(kCompiledMethodLoad, "CompiledMethodLoad", kEvent,
      {time, method_id, Coordinate("code_address"), Amount("code_size"), Bytes("code"),
       Amount("lineno_table_size"), Numbers("lineno_table")});
  add(kDataDumpRequest, "DataDumpRequest", kEvent, {time});
  add(kMonitorDump, "MonitorDump", kEvent,
      {time, Amount("data_len"), Text("data"), Amount("num_traces"), Text("traces")});
  // A heap dump is these three. proto/heap/heap_codec.h gives the meaning of `section` and `data`.
  add(kHeapDumpStart, "HeapDumpStart", kEvent,
      {time, Number("dump"), Text("trigger"), Flag("values")});
  add(kObjectDump, "ObjectDump", kEvent,
      {Number("dump"), Number("piece"), Number("section"), Amount("data_len"), Bytes("data")});
  add(kHeapDumpEnd, "HeapDumpEnd", kEvent,
      {time, Number("dump"), Amount("pieces"), Amount("objects"), Amount("bytes")});
  // `snapshot` is for proto/layout_codec.h. It has the tiles, and all the other fields once more.
  add(kHeapLayout, "HeapLayout", kEvent,
      {time, Text("moment"), Number("pause"), Text("collector"), Text("cause"), Amount("used"),
       Amount("committed"), Amount("compensation"), Text("fallback"), Bytes("snapshot")});
  // A task is work that one thread leaves for another. docs/design/tasks.md has the rules.
  const Field task = Relative(Coordinate("task"));
  add(kTaskHandOff, "TaskHandOff", kEvent, {task});
  add(kTaskStart, "TaskStart", kEvent, {task, Flag("again")});
  add(kTaskEnd, "TaskEnd", kEvent, {});
  add(kTaskDrop, "TaskDrop", kEvent, {task});
  // proto/records/java_values.h reads these. Arguments follow the entry, in one record or several.
  // A result comes before the exit, and a message follows its ExceptionThrow.
  add(kMethodArguments, "MethodArguments", kEvent, {method_id, Relative(Bytes("values"))});
  add(kMethodResult, "MethodResult", kEvent, {method_id, Relative(Bytes("values"))});
  add(kExceptionMessage, "ExceptionMessage", kEvent, {Bytes("values")});
  // Each has what its thread did since the last. proto/flow/path_counts.h reads the lists.
  add(kPathCounts, "PathCounts", kEvent, {Numbers("paths"), Numbers("exceptions")});
  add(kAllocationCounts, "AllocationCounts", kEvent,
      {class_id, Number("size"), Amount("count"), method_id, offset});
  AddGraphTypes(types);
  return types;
}

}  // namespace

std::span<const RecordType> Catalogue() {
  // Never destroyed: daemon threads may still record while the process exits.
  static const auto* const catalogue = new std::vector<RecordType>(BuildCatalogue());
  return *catalogue;
}

const RecordType& CatalogueEntry(RecordId id) { return Catalogue()[static_cast<uint32_t>(id) - 1]; }

}  // namespace startrail
