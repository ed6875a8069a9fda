// Writes a Dump as HPROF 1.0.2, for VisualVM, Eclipse MAT and the like.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"
#include "tools/heap/hprof_output.h"

namespace startrail {

// Values that the dump lacks are zeros. Returns how many arrays were shortened to fit the 4 GB
// that HPROF allows a record. The caller commits the file.
absl::StatusOr<uint64_t> WriteHprof(Dump& dump, uint64_t unix_millis, OutputFile& file);

// The part of that which comes before the objects: names, stacks, classes and roots.
void WriteHprofOutline(const Dump& dump, HprofOutput& out);

}  // namespace startrail
