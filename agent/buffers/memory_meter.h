// Tracks how much memory the buffers between the traced threads and the sink take.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace startrail {

class MemoryMeter {
 public:
  void Change(size_t from, size_t to) {
    if (from == to) return;
    const uint64_t now = bytes_.fetch_add(to - from, std::memory_order_relaxed) + to - from;
    uint64_t peak = peak_.load(std::memory_order_relaxed);
    while (now > peak && !peak_.compare_exchange_weak(peak, now, std::memory_order_relaxed)) {
    }
  }

  uint64_t peak() const { return peak_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<uint64_t> peak_ = 0;
};

}  // namespace startrail
