// Shares a fixed amount of memory among the buffers that probes fill.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "agent/buffers/memory_meter.h"
#include "base/resource_limits.h"

namespace startrail {

class BufferBudget {
 public:
  static constexpr size_t kMinWords = size_t{1} << 9;
  // Small enough to stay in the cache of the core that fills it.
  static constexpr size_t kMaxWords = size_t{1} << 14;

  explicit BufferBudget(MemoryMeter& meter) : meter_(meter) {}

  // The size for a thread whose buffer has `old_words`. It may be smaller than wanted.
  size_t Grant(size_t old_words, size_t wanted_words) {
    size_t words = std::clamp(wanted_words, kMinWords, kMaxWords);
    if (words == old_words) return words;
    const std::lock_guard lock(mutex_);
    granted_words_ -= old_words;
    while (words > kMinWords && granted_words_ + words * kReserve > budget_words_) words /= 2;
    granted_words_ += words;
    meter_.Change(old_words * kWordBytes, words * kWordBytes);
    return words;
  }
  // For a buffer whose size cannot be chosen.
  void Charge(size_t words) {
    const std::lock_guard lock(mutex_);
    granted_words_ += words;
    meter_.Change(0, words * kWordBytes);
  }
  // For a thread that will ask no more.
  void Release(size_t words) {
    const std::lock_guard lock(mutex_);
    granted_words_ -= words;
    meter_.Change(words * kWordBytes, 0);
  }

 private:
  static constexpr size_t kWordBytes = sizeof(uint32_t);
  static constexpr size_t kBudgetWords = (size_t{12} << 20) / kWordBytes;
  // A buffer cannot be taken back from a thread that parks. So a size is granted only while this
  // many more threads could have it too, and latecomers get smaller buffers instead of none.
  static constexpr size_t kReserve = 96;

  const size_t budget_words_ = kBudgetWords / ResourceLimits::Own().buffer_divisor();
  MemoryMeter& meter_;
  std::mutex mutex_;
  size_t granted_words_ = 0;
};

}  // namespace startrail
