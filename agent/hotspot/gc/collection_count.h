// Finds the JVM's own count of collections, which also has those that JVMTI does not announce.
#pragma once

#include "agent/hotspot/gc/weak_references.h"
#include "agent/hotspot/vm/navigator.h"

namespace startrail {

// The address of 32 bits. While they stay the same, an object that is in use keeps its address,
// and no other gets it. Null if the collector gives no such promise.
inline const void* CollectionCount(const VmStructs& structs) {
  if (!CollectsInPauses(VmFlags(structs))) return nullptr;
  Navigator in(structs);
  const Address count = in.Member(in.Static<Address>("Universe", "_collectedHeap"),
                                  {"CollectedHeap"}, "_total_collections");
  return in.failed() ? nullptr : count;
}

}  // namespace startrail
