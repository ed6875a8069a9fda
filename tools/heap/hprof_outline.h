// The first pass over an HPROF file, which gathers the classes, threads and roots of its dumps.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/heap_dump.h"
#include "tools/heap/hprof_input.h"
#include "tools/heap/object_sizes.h"

namespace startrail {

struct HprofOutline {
  HeapOutline outline;  // without the sizes of classes and the positions of fields
  SizeEvidence evidence;
  uint64_t microseconds = 0;
  bool complete = false;
  uint64_t start = 0;       // where the dump's first segment starts
  uint64_t good_bytes = 0;  // where its last whole record ends; 0 if it has none
  // The length of each record that is no object by its offset, both without the tag, for later
  // passes to skip.
  absl::flat_hash_map<uint64_t, uint64_t> outline_records;
};

// One for each dump in the file. If `input` fails, the result has what came before.
std::vector<HprofOutline> ReadHprofOutlines(HprofInput& input);

}  // namespace startrail
