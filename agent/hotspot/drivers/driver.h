// A driver reads one collector's own records into spaces and tiles. It calls nothing in the JVM and
// takes none of its locks, so it works inside a collection. It is also safe while the program runs,
// though the tiles are then not all of one instant.
#pragma once

#include <functional>

#include "agent/hotspot/gc/heap_gauge.h"
#include "agent/hotspot/vm/navigator.h"
#include "proto/heap/heap_layout.h"

namespace startrail {

// Sets `spaces` and `committed`. One thread at a time may call it.
using Driver = std::function<void(HeapLayout&)>;

// What these give must not be called if `in` has failed. `gauge` may be empty.
Driver G1Driver(Navigator& in, Address heap, const HeapGauge& gauge);
Driver SerialDriver(Navigator& in, Address heap);
Driver ParallelDriver(Navigator& in);
Driver ShenandoahDriver(Navigator& in, Address heap);
Driver ZDriver(Navigator& in, Address heap, const HeapGauge& gauge);

// The fallbacks: each memory pool of the performance counters, which is empty if there are none;
// and the whole heap as one pool.
Driver PoolDriver(const VmStructs& structs);
Driver WholeHeapDriver(const HeapGauge& gauge);

}  // namespace startrail
