// Counts the objects that the flow allocates, by site, class and length.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/counting/event_counter.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

struct AllocationSummary {
  uint64_t runs = 0;
  std::vector<AllocationEvent> parts;
};

class AllocationCounter
    : public EventCounter<AllocationCounter, AllocationSummary, AllocationEvent> {
 public:
  void Count(const EventBatch& batch) { EventCounter::Count(batch.allocations.events()); }
  // Adds all since the last call.
  void Take(const Program& program, Profile& profile);

 private:
  friend EventCounter;

  void Step(const AllocationEvent& step, uint64_t runs = 1) {
    objects_[{step.id, step.value, step.length}] += runs;
  }
  static void Summarize(std::span<const AllocationEvent> steps, AllocationSummary& summary) {
    summary.parts.assign(steps.begin(), steps.end());
  }
  void Flush(const AllocationSummary& summary) {
    for (const AllocationEvent& step : summary.parts) Step(step, summary.runs);
  }

  absl::flat_hash_map<std::tuple<Token, uint32_t, uint32_t>, uint64_t> objects_;
};

}  // namespace startrail
