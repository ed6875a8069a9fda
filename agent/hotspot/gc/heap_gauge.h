// Reads how full the heap is from the collector's own records. It calls nothing in the JVM, so it
// works inside a collection.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "agent/hotspot/gc/collector.h"
#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

// In bytes, counted as -Xlog:gc counts them.
struct HeapUse {
  uint64_t used = 0;
  uint64_t committed = 0;
};

// Exact while the program's threads are stopped, and safe at any time.
using HeapGauge = std::function<HeapUse()>;

// Fails unless the JVM describes every field on the way. The heap must exist.
absl::StatusOr<HeapGauge> FindHeapGauge(const VmStructs& structs, Collector collector);

}  // namespace startrail
