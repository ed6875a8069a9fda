#include "agent/hotspot/collector.h"

#include <utility>

#include "agent/hotspot/vm_flags.h"

namespace startrail {

Collector FindCollector(const VmStructs& structs) {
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

}  // namespace startrail
