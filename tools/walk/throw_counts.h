// Finds the throws of some classes and their subclasses in the sections of a run.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/analyzer/model/throws.h"
#include "tools/analyzer/seek/cursor.h"

namespace startrail {

class ThrowCounts {
 public:
  // Without names, of all classes.
  ThrowCounts(IndexedRun& run, std::optional<std::set<std::string>> names)
      : run_(run), names_(std::move(names)), hierarchy_(run.program()) {}

  uint64_t CountIn(int section) {
    uint64_t sum = 0;
    for (const Section::Counts& throws : run_.index().sections(section).throws()) {
      if (!run_.threads().contains(ThreadId{throws.thread()})) continue;
      for (int i = 0; i < std::min(throws.ids_size(), throws.counts_size()); ++i)
        sum += Has(ClassId{throws.ids(i)}) ? throws.counts(i) : 0;
    }
    return sum;
  }

  std::vector<Moment> ListIn(int section) {
    std::vector<Moment> moments;
    const std::shared_ptr<const SectionEvents> held = run_.Events(section);
    for (uint32_t i = 0; i < held->events.size(); ++i) {
      if (held->events[i].kind != SectionEvent::kRecord) continue;
      const Record record = held->RecordOf(held->events[i]);
      if (record.type->name == kThrowRecord && Has(ClassId{record.Get("class_id").number}) &&
          IsNewThrow(run_.program(), record)) {
        moments.push_back({section, i});
      }
    }
    return moments;
  }

 private:
  bool Has(ClassId id) {
    const auto [known, added] = classes_.try_emplace(id, true);
    if (added && names_) {
      known->second = std::ranges::any_of(*names_, [&](const std::string& name) {
        return IsOrExtends(run_.program(), hierarchy_, id, name);
      });
    }
    return known->second;
  }

  IndexedRun& run_;
  const std::optional<std::set<std::string>> names_;
  const Hierarchy hierarchy_;
  absl::flat_hash_map<ClassId, bool> classes_;
};

}  // namespace startrail
