#include "tools/viewer/index/segment.h"

#include <utility>

#include "base/varint.h"

namespace startrail::viewer {

void Counter::Touch(Key key) {
  if (key >= values_.size()) values_.resize(key + 1);
  touched_.push_back(key);
}

void Counter::Drain(Lane lane, std::string& cells) {
  AppendVarint(cells, lane);
  for (const Key key : touched_) {
    if (values_[key] == 0) continue;
    AppendVarint(cells, key + 1);
    AppendVarint(cells, std::exchange(values_[key], 0));
  }
  cells.push_back(0);
  touched_.clear();
}

size_t Segment::memory() const {
  constexpr size_t kMapNodeBytes = 80;
  size_t bytes = sizeof(Segment) + stack.capacity() * sizeof(SampledFrame);
  for (const auto& [series, run] : cells) bytes += kMapNodeBytes + run.capacity();
  return bytes;
}

void Segment::Absorb(Segment next) {
  end = next.end;
  lane = next.lane;
  stack = std::move(next.stack);
  for (const auto& [series, run] : next.cells) cells[series] += run;
}

void Segment::Pack(Counter& scratch) {
  std::vector<std::pair<Key, uint64_t>>* current = nullptr;
  for (auto& [series, run] : cells) {
    std::map<Lane, std::vector<std::pair<Key, uint64_t>>> by_lane;
    Lane current_lane = UINT32_MAX;
    ForEach(series, [&](Key key, Lane cell_lane, int64_t value) {
      if (std::exchange(current_lane, cell_lane) != cell_lane) current = &by_lane[cell_lane];
      current->emplace_back(key, value);
    });
    run.clear();
    for (const auto& [cell_lane, values] : by_lane) {
      for (const auto& [key, value] : values) scratch.Add(key, value);
      scratch.Drain(cell_lane, run);
    }
    run.shrink_to_fit();
  }
}

}  // namespace startrail::viewer
