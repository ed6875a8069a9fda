#include "tools/viewer/index/time_bucket.h"

#include <utility>

#include "base/varint.h"

namespace startrail::viewer {

void Counter::Touch(Key key) {
  if (key >= values_.size()) values_.resize(key + 1);
  touched_.push_back(key);
}

void Counter::Drain(ThreadIndex thread_index, std::string& cells) {
  AppendVarint(cells, thread_index);
  for (const Key key : touched_) {
    if (values_[key] == 0) continue;
    AppendVarint(cells, key + 1);
    AppendVarint(cells, std::exchange(values_[key], 0));
  }
  cells.push_back(0);
  touched_.clear();
}

size_t TimeBucket::memory() const {
  constexpr size_t kMapNodeBytes = 80;
  size_t bytes = sizeof(TimeBucket) + stack.capacity() * sizeof(SampledFrame);
  for (const auto& [series, run] : cells) bytes += kMapNodeBytes + run.capacity();
  return bytes;
}

void TimeBucket::Absorb(TimeBucket next) {
  end = next.end;
  thread_index = next.thread_index;
  stack = std::move(next.stack);
  for (const auto& [series, run] : next.cells) cells[series] += run;
}

void TimeBucket::Pack(Counter& scratch) {
  std::vector<std::pair<Key, uint64_t>>* current = nullptr;
  for (auto& [series, run] : cells) {
    std::map<ThreadIndex, std::vector<std::pair<Key, uint64_t>>> by_thread;
    ThreadIndex current_thread = UINT32_MAX;
    ForEach(series, [&](Key key, ThreadIndex cell_thread, int64_t value) {
      if (std::exchange(current_thread, cell_thread) != cell_thread)
        current = &by_thread[cell_thread];
      current->emplace_back(key, value);
    });
    run.clear();
    for (const auto& [cell_thread, values] : by_thread) {
      for (const auto& [key, value] : values) scratch.Add(key, value);
      scratch.Drain(cell_thread, run);
    }
    run.shrink_to_fit();
  }
}

}  // namespace startrail::viewer
