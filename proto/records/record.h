// A record as it is read, and its place in a chunk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "proto/records/schema.h"
#include "proto/records/value.h"

namespace startrail {

struct Record {
  const RecordType* type = nullptr;
  std::span<const Value> values;  // one for each of type->fields

  // Zero and empty if the trace lacks the field. In a loop, use RecordType::FindField once instead.
  Value Get(std::string_view field_name) const {
    const std::optional<size_t> index = type->FindField(field_name);
    return index ? values[*index] : Value();
  }
};

// A record or an injected word, placed among the flow words of a chunk.
struct Entry {
  size_t position = 0;  // how many of the chunk's words come before it
  uint32_t word = 0;    // the injected word, if record.type is null
  Record record;
};

}  // namespace startrail
