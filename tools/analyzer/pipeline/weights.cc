#include "tools/analyzer/pipeline/weights.h"

#include <algorithm>
#include <functional>

namespace startrail {

void Weights::Add(uint64_t weight, uint64_t items) {
  if (weight == 0) return;
  items_by_weight_[weight] += items;
  items_ += items;
  sum_ += weight * items;
}

void Weights::Add(const Weights& other) {
  for (const auto& [weight, items] : other.items_by_weight_) Add(weight, items);
}

std::vector<std::pair<uint64_t, uint64_t>> Weights::Sorted() const {
  std::vector<std::pair<uint64_t, uint64_t>> sorted(items_by_weight_.begin(),
                                                    items_by_weight_.end());
  std::ranges::sort(sorted, std::greater());
  return sorted;
}

uint64_t Weights::HotSetSize() const {
  uint64_t missing = sum_ - sum_ / 10;  // 90%, rounded up
  uint64_t size = 0;
  for (const auto& [weight, items] : Sorted()) {
    if (missing == 0) break;
    const uint64_t taken = std::min(items, (missing - 1) / weight + 1);
    size += taken;
    missing -= std::min(missing, taken * weight);
  }
  return size;
}

uint64_t Weights::AtRank(uint64_t rank) const {
  uint64_t lighter = items_;
  for (const auto& [weight, items] : Sorted()) {
    if ((lighter -= items) < rank) return weight;
  }
  return 0;
}

}  // namespace startrail
