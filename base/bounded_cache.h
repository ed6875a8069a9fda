// Remembers the results of a function whose arguments have no end, such as the ids of a long run's
// methods. It starts anew when it is full.
#pragma once

#include <cstddef>

#include "absl/container/flat_hash_map.h"

namespace startrail {

template <typename Key, typename Value>
class BoundedCache {
 public:
  explicit BoundedCache(size_t capacity = 100'000) : capacity_(capacity) {}

  // The result lasts until the next call.
  template <typename Compute>
  Value& Get(const Key& key, Compute&& compute) {
    if (const auto known = values_.find(key); known != values_.end()) return known->second;
    if (values_.size() >= capacity_) values_.clear();
    return values_.try_emplace(key, compute(key)).first->second;
  }

 private:
  size_t capacity_;
  absl::flat_hash_map<Key, Value> values_;
};

}  // namespace startrail
