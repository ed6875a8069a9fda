// The first pass over an HPROF file, which gathers its classes, threads and roots.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "proto/heap_dump.h"
#include "tools/heap/hprof_input.h"

namespace startrail {

struct HprofOutline {
  HeapOutline outline;      // without the sizes of classes and the positions of fields
  uint64_t good_bytes = 0;  // where the last whole record of the heap dump ends
  // The length of each class and root by its offset, both without the tag, for later passes to
  // skip.
  absl::flat_hash_map<uint64_t, uint64_t> outline_records;
};

// If `input` fails, the result has what came before.
HprofOutline ReadHprofOutline(HprofInput& input);

}  // namespace startrail
