// The weights of many items, such as how often each instruction ran. Equal ones take no more room.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace startrail {

class Weights {
 public:
  // An item without weight is left out.
  void Add(uint64_t weight, uint64_t items = 1);
  void Add(const Weights& other);

  uint64_t items() const { return items_; }
  uint64_t sum() const { return sum_; }
  // The fewest items that together reach 90% of the weight.
  uint64_t HotSetSize() const;
  // The weight of an item, by its place from 1 in rising order.
  uint64_t AtRank(uint64_t rank) const;

 private:
  // Each weight with its number of items, the heaviest first.
  std::vector<std::pair<uint64_t, uint64_t>> Sorted() const;

  absl::flat_hash_map<uint64_t, uint64_t> items_by_weight_;
  uint64_t items_ = 0;
  uint64_t sum_ = 0;
};

}  // namespace startrail
