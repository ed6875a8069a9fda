// Tells which garbage collector the JVM has chosen.
#pragma once

#include <cstdint>

#include "agent/hotspot/vm_structs.h"

namespace startrail {

enum class Collector : uint8_t { kOther, kG1, kSerial, kParallel, kShenandoah, kZ };

// Right only once the JVM has made its heap.
Collector FindCollector(const VmStructs& structs);

}  // namespace startrail
