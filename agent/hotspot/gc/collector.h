// Tells which garbage collector the JVM has chosen.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

enum class Collector : uint8_t { kOther, kG1, kSerial, kParallel, kShenandoah, kZ };

// Right only once the JVM has made its heap.
Collector FindCollector(const VmStructs& structs);

// Such as "G1". For kOther, "Epsilon", "CMS" or "unknown".
std::string_view CollectorName(const VmStructs& structs, Collector collector);

}  // namespace startrail
