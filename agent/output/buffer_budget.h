// Hands out the buffers that probes fill, and shares a fixed amount of memory among the threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "agent/output/memory_meter.h"

namespace startrail {

using Buffer = std::vector<uint32_t>;

class BufferPool {
 public:
  static constexpr size_t kMinWords = size_t{1} << 10;
  static constexpr size_t kMaxWords = size_t{1} << 16;

  explicit BufferPool(MemoryMeter& meter) : meter_(meter) {}

  // A zeroed buffer for a thread whose last one had `old_words`. It may be smaller than wanted.
  Buffer Take(size_t old_words, size_t wanted_words);
  // For a thread that will take no other.
  void EndShare(size_t words);
  void Recycle(Buffer buffer);
  void FreeSpares();

 private:
  void FreeSparesLocked();

  MemoryMeter& meter_;
  std::mutex mutex_;
  size_t shared_words_ = 0;  // the sizes of all threads' latest buffers
  size_t free_words_ = 0;
  std::map<size_t, std::vector<Buffer>> free_;  // by size
};

}  // namespace startrail
