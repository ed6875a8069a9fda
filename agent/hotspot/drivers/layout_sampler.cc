#include "agent/hotspot/drivers/layout_sampler.h"

#include <utility>

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {

LayoutSampler::LayoutSampler(const VmStructs& structs)
    : collector_(FindCollector(structs)),
      name_(CollectorName(structs, collector_)),
      driver_(ChooseDriver(structs, collector_)) {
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
  layout.fallback = driver_.fallback;
  driver_.read(layout);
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
