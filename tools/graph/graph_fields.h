// The fields of a graph's classes. They wait in a temporary file, as a long run has no end of
// classes, and a replay may need them before the point at which the trace describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bounded_cache.h"
#include "base/temporary_file.h"
#include "proto/records/record.h"
#include "tools/graph/id_array.h"

namespace startrail {

struct GraphField {
  std::string name;
  std::string descriptor;
  uint32_t offset = 0;  // in an instance, or for a static one in its owner's Class object
  bool is_static = false;
  bool is_weak = false;  // it keeps nothing alive
  uint32_t number = 0;   // among all fields, from 1
};

// What a member gives lasts until the next call.
class GraphFields {
 public:
  struct OfClass {
    ClassId super = ClassId::kNone;
    std::vector<GraphField> declared = {};
  };

  // Takes a ClassFields record.
  void Add(const Record& record);
  // Fails once a temporary file has. Some fields are then missing.
  const absl::Status& status() const { return status_.ok() ? starts_.status() : status_; }

  const OfClass& Of(ClassId type);
  // These give null if there is none.
  const GraphField* Declared(ClassId type, uint32_t offset, bool is_static);
  const GraphField* InstanceField(ClassId type, uint32_t offset);

 private:
  static constexpr size_t kKeptClasses = 14'000;

  uint64_t StartOf(ClassId type);
  OfClass Load(ClassId type);
  std::string Read(TemporaryFile::Extent extent);

  TemporaryFile file_;
  IdArray<uint64_t> starts_;  // by class, past its Header; 0 if it is not described
  uint64_t lookups_ = 0;
  uint32_t field_count_ = 0;
  BoundedCache<ClassId, OfClass> kept_{kKeptClasses};
  absl::Status status_;
};

}  // namespace startrail
