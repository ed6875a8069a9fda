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
      : program_(trace.program), event_(trace.header.schema, "ObjectAlloc") {}

  bool IsAllocation(const Record& record) const { return record.type == event_.type; }
  // `top` is the method on top of the thread's stack.
  Allocation Read(const Record& record, MethodId top) const {
    return {event_.SiteOf(record, top), event_.class_id.Read<ClassId>(record),
            event_.size.Read(record), event_.object.Read<ObjectId>(record)};
  }

  // Whether the flow's allocations count. Samples are always records.
  bool flow_counts() const { return event_.type != nullptr && event_.type->period == 1; }
  Allocation Read(const Path& path, ClassId class_id, uint32_t length) {
    const ClassInfo*& info = classes_[class_id];
    if (info == nullptr || !info->known) info = &program_.Class(class_id);
    return {{path.method, path.offset}, class_id, info->SizeOf(length)};
  }
  // For a replay that retires classes.
  void ForgetIds() { classes_.clear(); }

 private:
  const Program& program_;
  SiteEvent event_;
  absl::flat_hash_map<ClassId, const ClassInfo*> classes_;
};

}  // namespace startrail
