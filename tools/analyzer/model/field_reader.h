// Reads one field from many records of one type, without looking its name up each time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "proto/container/trace.h"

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

}  // namespace startrail
