#include "agent/hotspot/drivers/driver.h"

#include <utility>

#include "agent/hotspot/drivers/tiles.h"

namespace startrail {
namespace {

Driver OwnDriver(Navigator& in, Collector collector, const HeapGauge& gauge) {
  const auto* heap = in.Static<Address>("Universe", "_collectedHeap");
  switch (collector) {
    case Collector::kG1:
      return G1Driver(in, heap, gauge);
    case Collector::kSerial:
      return SerialDriver(in, heap);
    case Collector::kParallel:
      return ParallelDriver(in);
    case Collector::kShenandoah:
      return ShenandoahDriver(in, heap);
    case Collector::kZ:
      return ZDriver(in, heap, gauge);
    case Collector::kOther:
      break;
  }
  in.Fail("the collector is not G1, Serial, Parallel, Shenandoah or ZGC");
  return {};
}

Driver Fallback(const VmStructs& structs, Collector collector, const HeapGauge& gauge) {
  // These two have one pool, whose counters lag behind by up to a cycle.
  const bool one_pool = collector == Collector::kZ || collector == Collector::kShenandoah;
  Driver pools = one_pool && gauge ? Driver() : PoolDriver(structs);
  return pools || !gauge ? pools : WholeHeapDriver(gauge);
}

}  // namespace

ChosenDriver ChooseDriver(const VmStructs& structs, Collector collector) {
  const HeapGauge gauge = FindHeapGauge(structs, collector).value_or(HeapGauge());
  Navigator in(structs);
  Driver driver = OwnDriver(in, collector, gauge);
  if (in.failed()) driver = Fallback(structs, collector, gauge);
  if (!driver) {
    return {[](HeapLayout& /*layout*/) {}, in.problem() + ", and it keeps no totals either"};
  }
  return {[driver = std::move(driver)](HeapLayout& layout) {
            driver(layout);
            Summarise(layout);
          },
          in.problem()};
}

}  // namespace startrail
