// The parts of the collectors' heaps that both the gauge and the layout drivers read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "agent/hotspot/vm/navigator.h"

namespace startrail {

// Where a space or a region keeps its bounds.
struct SpaceBounds {
  SpaceBounds(Navigator& in, TypeNames types)
      : bottom(in.Offset(types, "_bottom")),
        top(in.Offset(types, "_top")),
        end(in.Offset(types, "_end")) {}

  uint64_t Bottom(Address space) const { return ReadAt<uintptr_t>(space, bottom); }
  uint64_t Used(Address space) const { return ReadAt<uintptr_t>(space, top) - Bottom(space); }
  uint64_t Size(Address space) const { return ReadAt<uintptr_t>(space, end) - Bottom(space); }

  uint64_t bottom;
  uint64_t top;
  uint64_t end;
};

// The heap of Serial or Parallel.
struct Generations {
  static Generations OfSerial(Navigator& in, Address heap) {
    const Address young = in.Follow(heap, {"SerialHeap", "GenCollectedHeap"}, "_young_gen");
    const Address old = in.Follow(heap, {"SerialHeap", "GenCollectedHeap"}, "_old_gen");
    return {young,
            old,
            SpaceBounds(in, {"ContiguousSpace", "Space"}),
            in.Member(young, {"DefNewGeneration"}, "_eden_space"),
            in.Member(young, {"DefNewGeneration"}, "_from_space"),
            in.Member(old, {"TenuredGeneration"}, "_the_space")};
  }
  static Generations OfParallel(Navigator& in) {
    const auto* young = in.Static<Address>("ParallelScavengeHeap", "_young_gen");
    const auto* old = in.Static<Address>("ParallelScavengeHeap", "_old_gen");
    return {young,
            old,
            SpaceBounds(in, {"MutableSpace", "ImmutableSpace"}),
            in.Member(young, {"PSYoungGen"}, "_eden_space"),
            in.Member(young, {"PSYoungGen"}, "_from_space"),
            in.Member(old, {"PSOldGen"}, "_object_space")};
  }

  Address young;
  Address old;
  SpaceBounds bounds;
  // The addresses of pointers to the spaces, as each collection swaps the survivor spaces.
  Address eden;
  Address from;
  Address tenured;
};

// G1's table has room for the largest heap, and never moves. A region is never freed.
struct G1Regions {
  G1Regions(Navigator& in, Address heap)
      : bounds(in, {"G1HeapRegion", "HeapRegion", "G1ContiguousSpace", "Space"}) {
    const Address table = in.Member(in.Member(heap, {"G1CollectedHeap"}, "_hrm"),
                                    {"G1HeapRegionManager", "HeapRegionManager"}, "_regions");
    base = in.Follow(table, {"G1HeapRegionTable"}, "_base");
    count = in.Read<size_t>(table, {"G1HeapRegionTable"}, "_length");
  }

  // Null if the region has never been committed.
  Address At(size_t index) const { return ReadAt<Address>(base, index * sizeof(Address)); }

  SpaceBounds bounds;
  Address base;
  size_t count;
};

// JDK 21 has two ZGCs, and the types of the one without generations start with X.
inline std::string ZPrefix(const Navigator& in) {
  return in.Has("XCollectedHeap", "_heap") && !in.Flag("ZGenerational") ? "X" : "Z";
}

}  // namespace startrail
