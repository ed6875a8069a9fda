// Reads each allocation once, whether the flow implies it or a record has it.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/field_reader.h"
#include "tools/analyzer/operation.h"

namespace startrail {

struct Allocation {
  Site site;
  ClassId class_id = ClassId::kNone;
  uint64_t size = 0;
  ObjectId object = ObjectId::kNone;
};

// One for all threads.
class AllocationReader {
 public:
  explicit AllocationReader(const TraceView& trace)
      : program_(trace.program),
        type_(trace.header.schema.Find("ObjectAlloc")),
        method_(type_, "method_id"),
        offset_(type_, "offset"),
        class_(type_, "class_id"),
        size_(type_, "size"),
        object_(type_, "obj_id"),
        flow_counts_(type_ != nullptr && type_->period == 1) {}

  bool IsAllocation(const Record& record) const { return record.type == type_; }
  // `top` is the method on top of the thread's stack.
  Allocation Read(const Record& record, MethodId top) const {
    return {{method_.Read(record, top), offset_.Read(record)},
            class_.Read<ClassId>(record),
            size_.Read(record),
            object_.Read<ObjectId>(record)};
  }

  // Whether the flow's allocations count. Samples are always records.
  bool flow_counts() const { return flow_counts_; }
  Allocation Read(const Path& path, ClassId class_id, uint32_t length) {
    const ClassInfo*& info = classes_[class_id];
    if (info == nullptr || !info->known) info = &program_.Class(class_id);
    return {{path.method, path.offset}, class_id, info->SizeOf(length)};
  }

 private:
  const Program& program_;
  const RecordType* type_;
  FieldReader method_;
  FieldReader offset_;
  FieldReader class_;
  FieldReader size_;
  FieldReader object_;
  bool flow_counts_;
  absl::flat_hash_map<ClassId, const ClassInfo*> classes_;
};

}  // namespace startrail
