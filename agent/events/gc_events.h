// Records the start and finish of garbage collections, with heap use, cause and kind.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/core/event_source.h"
#include "agent/events/layout_events.h"
#include "agent/hotspot/gc/heap_gauge.h"
#include "agent/hotspot/gc/pause_labels.h"

namespace startrail {

// The JVM runs one pause at a time, so the callbacks need no lock.
class GcEvents : public EventSource {
 public:
  GcEvents(Session& session, LayoutEvents& layouts) : EventSource(session), layouts_(layouts) {}
  absl::Status Start() override;

 private:
  void OnStart();
  void OnFinish();
  // Waits for the first collection: the heap does not exist at Start, and may never be collected.
  void FindDetails();

  LayoutEvents& layouts_;
  bool records_ = false;  // the trace needs to know of pauses
  bool seen_start_ = false;
  HeapGauge gauge_;
  std::optional<PauseLabels> labels_;
  uint64_t used_before_ = 0;
};

}  // namespace startrail
