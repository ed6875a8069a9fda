#include "agent/buffers/buffer_budget.h"

#include <algorithm>
#include <cstdint>

namespace startrail {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);
constexpr size_t kBudgetWords = (size_t{16} << 20) / kWordBytes;
// A buffer cannot be taken back from a thread that parks. So a size is granted only while this
// many more threads could have it too, and latecomers get smaller buffers instead of none.
constexpr size_t kReserve = 96;

}  // namespace

size_t BufferBudget::Grant(size_t old_words, size_t wanted_words) {
  size_t words = std::clamp(wanted_words, kMinWords, kMaxWords);
  if (words == old_words) return words;
  const std::lock_guard lock(mutex_);
  granted_words_ -= old_words;
  while (words > kMinWords && granted_words_ + words * kReserve > kBudgetWords) words /= 2;
  granted_words_ += words;
  meter_.Change(old_words * kWordBytes, words * kWordBytes);
  return words;
}

void BufferBudget::Release(size_t words) {
  const std::lock_guard lock(mutex_);
  granted_words_ -= words;
  meter_.Change(words * kWordBytes, 0);
}

}  // namespace startrail
