// Reads one field from many records of one type, without looking its name up each time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "proto/container/trace.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

class FieldReader {
 public:
  FieldReader(const RecordType* type, std::string_view field)
      : index_(type == nullptr ? std::nullopt : type->FindField(field)) {}

  bool present() const { return index_.has_value(); }
  // Gives `absent` if the trace lacks the field.
  template <typename T = uint64_t>
  T Read(const Record& record, T absent = T{}) const {
    return index_ ? static_cast<T>(record.values[*index_].number) : absent;
  }

 private:
  std::optional<size_t> index_;
};

// The fields that events at a site, such as allocations, have in common.
struct SiteEvent {
  SiteEvent() = default;
  SiteEvent(const Schema& schema, std::string_view name) : type(schema.Find(name)) {}

  bool sampled() const { return type != nullptr && type->period > 1; }
  // `top` is the method on top of the thread's stack.
  Site SiteOf(const Record& record, MethodId top) const {
    return {method.Read(record, top), offset.Read(record)};
  }

  const RecordType* type = nullptr;
  FieldReader method{type, "method_id"};
  FieldReader offset{type, "offset"};
  FieldReader class_id{type, "class_id"};
  FieldReader size{type, "size"};
  FieldReader object{type, "obj_id"};
};

}  // namespace startrail
