#include "agent/output/buffer_pool.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);
constexpr size_t kBudgetWords = (size_t{32} << 20) / kWordBytes;
constexpr size_t kMaxFreeWords = (size_t{8} << 20) / kWordBytes;
// A buffer cannot be taken back from a thread that parks. So a size is granted only while this
// many more threads could have it too, and latecomers get smaller buffers instead of none.
constexpr size_t kReserve = 96;

}  // namespace

Buffer BufferPool::Take(size_t old_words, size_t wanted_words) {
  Buffer buffer;
  size_t words = std::clamp(wanted_words, kMinWords, kMaxWords);
  {
    const std::lock_guard lock(mutex_);
    shared_words_ -= old_words;
    while (words > kMinWords && shared_words_ + words * kReserve > kBudgetWords) words /= 2;
    shared_words_ += words;
    if (std::vector<Buffer>& free = free_[words]; !free.empty()) {
      buffer = std::move(free.back());
      free.pop_back();
      free_words_ -= words;
    }
  }
  if (buffer.empty()) {
    meter_.Change(0, words * kWordBytes);
    return Buffer(words);
  }
  // Here and not in the writer, so that the buffer is in the cache of the core that fills it.
  std::memset(buffer.data(), 0, words * kWordBytes);
  return buffer;
}

void BufferPool::EndShare(size_t words) {
  const std::lock_guard lock(mutex_);
  shared_words_ -= words;
}

void BufferPool::Recycle(Buffer buffer) {
  if (buffer.empty()) return;
  const std::lock_guard lock(mutex_);
  // This many pile up only when threads have moved on to other sizes.
  if (free_words_ + buffer.size() > kMaxFreeWords) FreeSparesLocked();
  free_words_ += buffer.size();
  free_[buffer.size()].push_back(std::move(buffer));
}

void BufferPool::FreeSpares() {
  const std::lock_guard lock(mutex_);
  FreeSparesLocked();
}

void BufferPool::FreeSparesLocked() {
  meter_.Change(std::exchange(free_words_, 0) * kWordBytes, 0);
  free_.clear();
}

}  // namespace startrail
