// Remembers a number for each class, without a lock. It holds a fixed number of classes, so it does
// not grow as they come and go; one that it has forgotten is worked out again.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "proto/records/ids.h"

namespace startrail {

class ClassMemo {
 public:
  template <typename Compute>
  uint32_t Get(ClassId id, Compute compute) {
    const uint64_t key = static_cast<uint64_t>(id) + 1;  // as a new cell is 0
    std::atomic<uint64_t>& cell = cells_[key % cells_.size()];
    const uint64_t known = cell.load(std::memory_order_relaxed);
    if (known >> 32 == key) return static_cast<uint32_t>(known);
    const auto number = static_cast<uint32_t>(compute());
    cell.store(key << 32 | number, std::memory_order_relaxed);
    return number;
  }

 private:
  std::array<std::atomic<uint64_t>, 1 << 14> cells_{};
};

}  // namespace startrail
