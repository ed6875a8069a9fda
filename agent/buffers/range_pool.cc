#include "agent/buffers/range_pool.h"

#include <algorithm>
#include <utility>

namespace startrail {

uint32_t RangePool::Take(uint32_t count) {
  const std::lock_guard lock(mutex_);
  const uint32_t first = count <= last_ - last_new_
                             ? std::exchange(last_new_, last_new_ + count) + 1
                             : TakeUsed(count);
  if (first != 0 && (taken_ += count) > last_ / 4) StartQuarter();
  return first;
}

void RangePool::EndRest() {
  const std::lock_guard lock(mutex_);
  StartQuarter();
  StartQuarter();
}

void RangePool::StartQuarter() {
  taken_ = 0;
  for (const auto& [begin, end] : of_last_quarter_) Add(free_, begin, end);
  of_last_quarter_ = std::exchange(of_this_quarter_, {});
}

uint32_t RangePool::TakeUsed(uint32_t count) {
  const auto fits = [count](const auto& range) { return range.second - range.first >= count; };
  auto found = std::find_if(free_.lower_bound(next_used_), free_.end(), fits);
  if (found == free_.end()) found = std::ranges::find_if(free_, fits);
  if (found == free_.end()) return 0;
  const auto [first, end] = *found;
  free_.erase(found);
  next_used_ = first + count;
  if (next_used_ < end) free_.emplace(next_used_, end);
  return first;
}

void RangePool::GiveBack(uint32_t first, uint32_t count) {
  if (first < first_reused_ || count == 0) return;
  const std::lock_guard lock(mutex_);
  Add(of_this_quarter_, first, first + count);
}

void RangePool::Add(Ranges& ranges, uint32_t first, uint32_t end) {
  if (const auto next = ranges.extract(end)) end = next.mapped();
  const auto after = ranges.lower_bound(first);
  if (after != ranges.begin() && std::prev(after)->second == first) {
    std::prev(after)->second = end;
  } else {
    ranges.emplace_hint(after, first, end);
  }
}

}  // namespace startrail
