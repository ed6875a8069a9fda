// Takes snapshots with the driver that fits the JVM, and tells minor pauses from major ones.
#pragma once

#include <optional>
#include <string>

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/gc/collector.h"
#include "agent/hotspot/gc/pause_labels.h"
#include "proto/heap/heap_layout.h"

namespace startrail {

struct PauseEvents {
  LayoutEvent start = LayoutEvent::kOtherStart;
  LayoutEvent end = LayoutEvent::kOtherEnd;
  std::string cause;
};

class LayoutSampler {
 public:
  // Uses the collector's own driver, or the fallback if the JVM does not describe all that it
  // needs. The heap must exist.
  explicit LayoutSampler(const VmStructs& structs);

  // Sets all but the event, the cause, the times and the number of the pause.
  HeapLayout Take() const;
  void BeginPause();
  PauseEvents EndPause() const;

  // Each is empty if all is well.
  const std::string& fallback() const { return fallback_; }
  const std::string& why_no_kinds() const { return why_no_kinds_; }

 private:
  const Collector collector_;
  const std::string name_;
  Driver driver_;         // may be empty
  std::string fallback_;  // as in HeapLayout
  std::optional<PauseLabels> labels_;
  std::string why_no_kinds_;
};

}  // namespace startrail
