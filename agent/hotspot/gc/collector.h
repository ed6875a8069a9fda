// Tells which garbage collector the JVM has chosen.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {

enum class Collector : uint8_t { kOther, kG1, kSerial, kParallel, kShenandoah, kZ };

// Right only once the JVM has made its heap.
inline Collector FindCollector(const VmStructs& structs) {
  using enum Collector;
  for (const auto& [flag, collector] : {std::pair{"UseG1GC", kG1},
                                        {"UseSerialGC", kSerial},
                                        {"UseParallelGC", kParallel},
                                        {"UseShenandoahGC", kShenandoah},
                                        {"UseZGC", kZ}}) {
    if (VmFlags(structs).GetBool(flag).value_or(false)) return collector;
  }
  return kOther;
}

// Such as "G1". For kOther, "Epsilon", "CMS" or "unknown".
inline std::string_view CollectorName(const VmStructs& structs, Collector collector) {
  const auto is_on = [&](const char* flag) { return VmFlags(structs).GetBool(flag) == true; };
  if (is_on("UseEpsilonGC")) return "Epsilon";
  if (is_on("UseConcMarkSweepGC")) return "CMS";
  constexpr std::array kNames = {"unknown", "G1", "Serial", "Parallel", "Shenandoah", "ZGC"};
  return kNames[static_cast<size_t>(collector)];
}

}  // namespace startrail
