// "Last time" means last time on the same thread, so a branch or a call site has a value for each
// thread. Its cell holds that of the thread that used it last. The others' wait in hash tables.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "tools/analyzer/counting/event_counter.h"

namespace startrail {

// Most branches always go one way, and most sites see one class. A segment has to set such a value
// once, and may then skip it until another thread runs or some value changes for the first time.
// Each of those starts a new epoch.
struct StampedSummary : SegmentSummary {
  uint16_t varying = 0;  // the effects at its front, which can change something
  uint64_t epoch = 0;    // in which it last applied all its effects
};

template <typename Value>
class ThreadValues {
 public:
  struct Cell {
    Value value{};
    uint32_t owner = 0;
  };

  // Threads have serial numbers, from 1.
  uint32_t thread() const { return thread_; }
  void Switch(uint32_t thread) {
    own_ = &saved_[thread_ = thread];
    NextEpoch();
  }
  uint64_t epoch() const { return epoch_; }
  void NextEpoch() { ++epoch_; }
  void End(uint32_t thread) { saved_.erase(thread); }

  // The cells of those indexes are about to serve something else.
  void Forget(const absl::flat_hash_set<uint32_t>& indexes) {
    for (auto& [thread, values] : saved_)
      absl::erase_if(values, [&](const auto& entry) { return indexes.contains(entry.first); });
  }
  // Those that are in no cell.
  template <typename Visit>
  void ForEachSaved(Visit visit) const {
    for (const auto& [thread, values] : saved_) {
      for (const auto& [index, value] : values) visit(value);
    }
  }

  // The running thread's value. `index` tells the cell from all others.
  Value& Of(Cell& cell, uint32_t index) {
    if (cell.owner != thread_) [[unlikely]] {
      Swap(cell, index);
    }
    return cell.value;
  }

 private:
  using Values = absl::flat_hash_map<uint32_t, Value>;

  void Swap(Cell& cell, uint32_t index) {
    if (cell.value != Value{}) {
      const auto owner = saved_.find(cell.owner);
      if (owner != saved_.end()) owner->second[index] = cell.value;
    }
    const auto saved = own_->find(index);
    cell = {saved == own_->end() ? Value{} : saved->second, thread_};
  }

  uint32_t thread_ = 0;
  uint64_t epoch_ = 0;
  Values* own_ = nullptr;
  absl::node_hash_map<uint32_t, Values> saved_;  // of the living threads
};

}  // namespace startrail
