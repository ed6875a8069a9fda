// Counts the objects that the flow allocates, by site, class and length.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <utility>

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
  void Take(const Program& program, Profile& profile) {
    FlushSegments();
    std::map<std::pair<Site, ClassId>, AllocationProfile> rows;
    for (const auto& [key, objects] : std::exchange(objects_, {})) {
      const auto [token, number, length] = key;
      const Site site{program.tables()[token].method, program.tables()[token].offset};
      const ClassId type{number};
      rows.try_emplace({site, type}, AllocationProfile{site, type})
          .first->second.AddObjects(program.Class(type).SizeOf(length), objects);
    }
    for (auto& [key, row] : rows) profile.allocations.push_back(std::move(row));
  }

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
