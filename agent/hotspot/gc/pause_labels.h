// Tells the cause and the kind of a collection's pause, from HotSpot's performance counters. It
// calls nothing in the JVM, so it works inside a collection.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "agent/hotspot/gc/collector.h"
#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

struct PauseLabel {
  std::string cause;  // in the JVM's words; empty if it gives none
  std::string kind;   // "young", "full", "young+full", "concurrent", "none", or empty if unknown
};

class PauseLabels {
 public:
  static absl::StatusOr<PauseLabels> Find(const VmStructs& structs, Collector collector);

  bool tells_kinds() const { return collector_ != Collector::kShenandoah; }

  void Begin();
  // Some collectors settle neither cause nor kind until the pause has begun.
  PauseLabel End() const;

 private:
  // The JVM's counters for one kind of pause.
  struct Kind {
    std::string_view name;
    const char* invocations;
    const char* last_entry_time;
    const char* last_exit_time;
    int64_t invocations_at_begin;
  };

  std::string KindOfPause() const;

  Collector collector_ = Collector::kOther;
  const char* cause_ = nullptr;
  const char* last_cause_ = nullptr;
  std::vector<Kind> kinds_;
};

}  // namespace startrail
