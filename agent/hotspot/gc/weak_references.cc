#include "agent/hotspot/gc/weak_references.h"

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {
namespace {

constexpr int kLastKnownVersion = 25;

}  // namespace

WeakReferences::WeakReferences(const VmStructs& structs, int java_version) {
  if (java_version > kLastKnownVersion) return;
  const VmFlags flags(structs);
  for (const char* collector : {"UseG1GC", "UseParallelGC", "UseSerialGC"}) {
    plain_ |= flags.GetBool(collector).value_or(false);
  }
}

}  // namespace startrail
