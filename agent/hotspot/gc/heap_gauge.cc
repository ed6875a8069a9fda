#include "agent/hotspot/gc/heap_gauge.h"

#include <array>
#include <string>

#include "agent/hotspot/gc/heap_parts.h"
#include "agent/hotspot/vm/navigator.h"

namespace startrail {
namespace {

HeapGauge OfSpaces(const Generations& heap) {
  return [=] {
    HeapUse use;
    for (const Address pointer : {heap.eden, heap.from, heap.tenured}) {
      use.used += heap.bounds.Used(ReadAt<Address>(pointer));
      use.committed += heap.bounds.Size(ReadAt<Address>(pointer));
    }
    return use;
  };
}

HeapGauge OfCounters(Address used, Address committed) {
  return [=] { return HeapUse{ReadAt<size_t>(used), ReadAt<size_t>(committed)}; };
}

// A region outlives its memory, so only the sizes that G1 keeps for monitoring tell what is
// committed. It updates them whenever a pause has resized the heap.
std::array<Address, 3> G1CommittedSizes(Navigator& in, Address heap) {
  const Address sizes =
      in.Follow(heap, {"G1CollectedHeap"},
                in.Has("G1CollectedHeap", "_g1mm") ? "_g1mm" : "_monitoring_support");
  const auto size = [&](const char* name, const char* name_in_11) {
    return in.Member(sizes, {"G1MonitoringSupport"},
                     in.Has("G1MonitoringSupport", name_in_11) ? name_in_11 : name);
  };
  return {size("_eden_space_committed", "_eden_committed"),
          size("_survivor_space_committed", "_survivor_committed"),
          size("_old_gen_committed", "_old_committed")};
}

// G1's own total leaves out the regions that are being filled, so this adds up all regions.
HeapGauge G1(Navigator& in, Address heap) {
  const G1Regions regions(in, heap);
  return [=, sizes = G1CommittedSizes(in, heap)] {
    HeapUse use;
    for (size_t i = 0; i < regions.count; ++i) {
      if (const Address region = regions.At(i)) use.used += regions.bounds.Used(region);
    }
    for (const Address size : sizes) use.committed += ReadAt<size_t>(size);
    return use;
  };
}

HeapGauge Shenandoah(Navigator& in, Address heap) {
  const Address used = in.Has("ShenandoahHeap", "_used")
                           ? in.Member(heap, {"ShenandoahHeap"}, "_used")
                           : in.Member(in.Follow(heap, {"ShenandoahHeap"}, "_global_generation"),
                                       {"ShenandoahGeneration"}, "_used");
  return OfCounters(used, in.Member(heap, {"ShenandoahHeap"}, "_committed"));
}

HeapGauge ZPartition(Navigator& in, Address allocator) {
  if (in.Static<uint32_t>("ZNUMA", "_count") != 1) {
    in.Fail("ZGC does not describe where it counts the memory of its other NUMA nodes");
  }
  const Address partition = in.Follow(in.Member(allocator, {"ZPageAllocator"}, "_partitions"),
                                      {"ZPerNUMAZPartition"}, "_addr");
  return OfCounters(in.Member(partition, {"ZPartition"}, "_used"),
                    in.Member(partition, {"ZPartition"}, "_capacity"));
}

HeapGauge Z(Navigator& in, Address heap) {
  const std::string z = ZPrefix(in);
  const Address allocator =
      in.Member(in.Member(heap, {z + "CollectedHeap"}, "_heap"), {z + "Heap"}, "_page_allocator");
  if (in.Has("ZPageAllocator", "_partitions")) return ZPartition(in, allocator);
  const Address memory = in.Has("ZPageAllocator", "_physical")
                             ? in.Member(allocator, {"ZPageAllocator"}, "_physical")
                             : nullptr;
  return OfCounters(in.Member(allocator, {z + "PageAllocator"}, "_used"),
                    memory != nullptr ? in.Member(memory, {"ZPhysicalMemoryManager"}, "_capacity")
                                      : in.Member(allocator, {z + "PageAllocator"}, "_capacity"));
}

HeapGauge ForCollector(Navigator& in, Collector collector) {
  const auto* heap = in.Static<Address>("Universe", "_collectedHeap");
  switch (collector) {
    case Collector::kG1:
      return G1(in, heap);
    case Collector::kSerial:
      return OfSpaces(Generations::OfSerial(in, heap));
    case Collector::kParallel:
      return OfSpaces(Generations::OfParallel(in));
    case Collector::kShenandoah:
      return Shenandoah(in, heap);
    case Collector::kZ:
      return Z(in, heap);
    case Collector::kOther:
      break;
  }
  in.Fail("the collector is not G1, Serial, Parallel, Shenandoah or ZGC");
  return {};
}

}  // namespace

absl::StatusOr<HeapGauge> FindHeapGauge(const VmStructs& structs, Collector collector) {
  Navigator navigator(structs);
  HeapGauge gauge = ForCollector(navigator, collector);
  if (navigator.failed()) return absl::UnavailableError(navigator.problem());
  return gauge;
}

}  // namespace startrail
