// Draws a heap of two generations whose spaces fill from the bottom up, as those of Serial and
// Parallel do. A tile is a fixed block of a generation's addresses, so spaces move across tiles as
// they are resized.
#pragma once

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/gc/heap_parts.h"

namespace startrail {

// Where the JVM keeps the bounds of one generation's memory.
struct GenerationBounds {
  Address reserved_low;
  Address reserved_high;
  Address committed_low;
  Address committed_high;
};

struct Generations {
  GenerationBounds young;
  GenerationBounds old;
  SpaceBounds space_bounds;
  // The addresses of pointers to the spaces, as each collection swaps the survivor spaces.
  Address eden;
  Address from;
  Address to;
  Address tenured;
};

Driver GenerationsDriver(const Generations& generations);

}  // namespace startrail
