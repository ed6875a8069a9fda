// The table of `startrail heap --show`: what one object holds.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"
#include "tools/table/table.h"

namespace startrail {

// The object's own row, and then one for each field, static field of a class, or element up to
// `most_elements`. Without `has_values`, those of primitives and strings are empty.
absl::StatusOr<Table> FieldTable(Dump& dump, ObjectId id, bool has_values, uint64_t most_elements);

}  // namespace startrail
