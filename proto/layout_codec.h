// Turns a heap layout into bytes and back. Traces and live connections carry the same bytes, and
// each snapshot decodes alone.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/heap/heap_layout.h"
#include "proto/records/record.h"

namespace startrail {

std::string EncodeLayout(const HeapLayout& layout);

// Safe on any bytes. In the result, every stream has a value for each tile, every kEnum value has a
// name, and `max_stream` is a stream of its space. Texts are as they came: not always UTF-8.
absl::StatusOr<HeapLayout> DecodeLayout(std::string_view bytes);

// For a record of the type "HeapLayout". It decodes the field "snapshot", and fails if the spec
// left that out.
absl::StatusOr<HeapLayout> LayoutOfRecord(const Record& record);

}  // namespace startrail
