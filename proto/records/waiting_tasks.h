// Keeps something for each task from its TaskHandOff to its TaskStart, such as who handed it off.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace startrail {

template <typename Note>
class WaitingTasks {
 public:
  void HandOff(uint64_t task, Note note) { notes_.insert_or_assign(task, std::move(note)); }
  // With `again`, the task may start once more, and waits until it is dropped.
  std::optional<Note> Start(uint64_t task, bool again) {
    const auto found = notes_.find(task);
    if (found == notes_.end()) return std::nullopt;
    if (again) return found->second;
    return std::move(notes_.extract(found).mapped());
  }
  void Drop(uint64_t task) { notes_.erase(task); }

  absl::flat_hash_map<uint64_t, Note> TakeAll() { return std::exchange(notes_, {}); }

 private:
  absl::flat_hash_map<uint64_t, Note> notes_;
};

}  // namespace startrail
