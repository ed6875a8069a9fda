// Shares a fixed amount of memory among the buffers that probes fill.
#pragma once

#include <cstddef>
#include <mutex>

#include "agent/buffers/memory_meter.h"

namespace startrail {

class BufferBudget {
 public:
  static constexpr size_t kMinWords = size_t{1} << 10;
  // Small enough to stay in the cache of the core that fills it.
  static constexpr size_t kMaxWords = size_t{1} << 14;

  explicit BufferBudget(MemoryMeter& meter) : meter_(meter) {}

  // The size for a thread whose buffer has `old_words`. It may be smaller than wanted.
  size_t Grant(size_t old_words, size_t wanted_words);
  // For a thread that will ask no more.
  void Release(size_t words);

 private:
  MemoryMeter& meter_;
  std::mutex mutex_;
  size_t granted_words_ = 0;
};

}  // namespace startrail
