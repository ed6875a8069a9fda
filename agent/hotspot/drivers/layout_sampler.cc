#include "agent/hotspot/drivers/layout_sampler.h"

#include <utility>

#include "agent/hotspot/drivers/tiles.h"
#include "agent/hotspot/vm/vm_flags.h"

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

LayoutSampler::LayoutSampler(const VmStructs& structs)
    : collector_(FindCollector(structs)), name_(CollectorName(structs, collector_)) {
  const HeapGauge gauge = FindHeapGauge(structs, collector_).value_or(HeapGauge());
  Navigator in(structs);
  driver_ = OwnDriver(in, collector_, gauge);
  if (in.failed()) driver_ = Fallback(structs, collector_, gauge);
  fallback_ = in.problem() + (driver_ ? "" : ", and it keeps no totals either");

  absl::StatusOr<PauseLabels> labels = PauseLabels::Find(structs, collector_);
  if (!labels.ok()) {
    why_no_kinds_ = std::string(labels.status().message());
    return;
  }
  labels_ = *std::move(labels);
  if (collector_ == Collector::kShenandoah &&
      VmFlags(structs).GetText("ShenandoahGCMode") == "generational") {
    why_no_kinds_ = "this collector counts all its pauses as one kind";
  }
}

HeapLayout LayoutSampler::Take() const {
  HeapLayout layout;
  layout.collector = name_;
  layout.fallback = fallback_;
  if (driver_) driver_(layout);
  Summarise(layout);
  return layout;
}

void LayoutSampler::BeginPause() {
  if (labels_) labels_->Begin();
}

PauseEvents LayoutSampler::EndPause() const {
  using enum LayoutEvent;
  PauseLabel label = labels_ ? labels_->End() : PauseLabel();
  PauseEvents events{.cause = std::move(label.cause)};
  if (!why_no_kinds_.empty() || label.kind == "none") return events;
  // Every pause of these two is part of a cycle, which covers the whole heap unless it is young.
  const bool in_cycle = collector_ == Collector::kZ || collector_ == Collector::kShenandoah;
  if (label.kind == "young") return {kMinorStart, kMinorEnd, events.cause};
  if (in_cycle || label.kind.ends_with("full")) return {kMajorStart, kMajorEnd, events.cause};
  return events;
}

}  // namespace startrail
