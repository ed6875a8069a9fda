// Counts the objects that the flow allocates, by site, class and length.
#pragma once

#include <cstdint>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/counting/event_counter.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

class AllocationCounter
    : public EventCounter<AllocationCounter, SegmentSummary, char, AllocationEvent> {
 public:
  void Count(const EventBatch& batch) { EventCounter::Count(batch.allocations.events()); }
  // Adds all since the last call.
  void Take(const Program& program, Profile& profile);

 private:
  friend EventCounter;

  void Step(const AllocationEvent& step, uint64_t runs = 1) {
    objects_[{step.id, step.value, step.length}] += runs;
  }
  void Flush(Steps steps, const SegmentSummary& summary) {
    for (const AllocationEvent& step : steps) Step(step, summary.runs);
  }

  absl::flat_hash_map<std::tuple<Token, uint32_t, uint32_t>, uint64_t> objects_;
};

}  // namespace startrail
