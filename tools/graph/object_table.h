// The objects that an analysis has in hand, by id. A `Node` has an `id`, which is 0 in a new one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/huge_pages.h"

namespace startrail {

template <typename Node>
class ObjectTable {
 public:
  // Stays the same for as long as the object is in the table. That of null is 0.
  using Index = uint32_t;

  ObjectTable() { AddNode(); }

  // Adds the object if it is new, and then calls `set_up` with its node and its index.
  template <typename SetUp>
  Index IndexOf(uint32_t id, SetUp set_up) {
    const Known lately = lately_[id % kLately];
    if (lately.id == id) [[likely]]
      return lately.index;
    return LookUp(id, set_up);
  }
  // Two steps, some time apart, that bring into the cache what IndexOf and the node will need.
  void PrefetchIndex(uint32_t id) const {
    if (lately_[id % kLately].id == id || id > newest_) return;
    __builtin_prefetch(&young_[id % kYoung]);
    if (id <= newest_old_) old_.prefetch(id);
  }
  void PrefetchNode(uint32_t id) {
    if (lately_[id % kLately].id == id || id > newest_) return;
    const Index index = Find(id);
    if (index == 0) return;
    lately_[id % kLately] = {id, index};
    Prefetch(index);
  }
  void Prefetch(Index index) {
    const Node* const node = &(*this)[index];
    __builtin_prefetch(node);
    __builtin_prefetch(reinterpret_cast<const char*>(node + 1) - 1);
  }

  Node& operator[](Index index) { return blocks_[index / kBlock][index % kBlock]; }
  // One more than the highest index. A free one has a node without an id.
  size_t end() const { return end_; }
  size_t size() const { return end_ - free_.size(); }

  void Remove(Index index) {
    const uint32_t id = (*this)[index].id;
    if (lately_[id % kLately].id == id) lately_[id % kLately] = {};
    if (young_[id % kYoung].id == id) {
      young_[id % kYoung] = {};
    } else {
      old_.erase(id);
    }
    std::destroy_at(&(*this)[index]);
    std::construct_at(&(*this)[index]);
    free_.push_back(index);
  }

 private:
  struct Known {
    uint32_t id = 0;
    Index index = 0;
  };
  static constexpr size_t kBlock = size_t{1} << 17;
  static constexpr int kNodesAhead = 4;
  static constexpr size_t kLately = size_t{1} << 14;
  // Ids come nearly in order, so most objects are gone before another one wants their place.
  static constexpr size_t kYoung = size_t{1} << 20;

  template <typename SetUp>
  [[gnu::noinline]] Index LookUp(uint32_t id, SetUp set_up) {
    bool added = false;
    const Index index = FindOrAdd(id, added);
    lately_[id % kLately] = {id, index};
    if (added) set_up((*this)[index], index);
    return index;
  }

  // 0 if it is not there.
  Index Find(uint32_t id) const {
    if (const Known young = young_[id % kYoung]; young.id == id) return young.index;
    const auto old = id <= newest_old_ ? old_.find(id) : old_.end();
    return old == old_.end() ? 0 : old->second;
  }

  Index FindOrAdd(uint32_t id, bool& added) {
    if (const Index index = Find(id); index != 0 || id == 0) return index;
    Known& young = young_[id % kYoung];
    newest_ = std::max(newest_, id);
    if (young.id != 0) {
      old_[young.id] = young.index;
      newest_old_ = std::max(newest_old_, young.id);
    }
    if (free_.empty()) free_.push_back(AddNode());
    young = {id, free_.back()};
    free_.pop_back();
    if (free_.size() >= kNodesAhead) Prefetch(free_.end()[-kNodesAhead]);
    (*this)[young.index].id = id;
    added = true;
    return young.index;
  }

  Index AddNode() {
    if (end_ % kBlock == 0) blocks_.emplace_back().reserve(kBlock);
    blocks_.back().emplace_back();
    return end_++;
  }

  // One array would need room for a copy as it grows.
  std::vector<BigVector<Node>> blocks_;
  size_t end_ = 0;
  std::vector<Index> free_;
  std::vector<Known> lately_ = std::vector<Known>(kLately);
  BigVector<Known> young_ = BigVector<Known>(kYoung);
  absl::flat_hash_map<uint32_t, Index, absl::Hash<uint32_t>, std::equal_to<>,
                      HugePageAllocator<std::pair<const uint32_t, Index>>>
      old_;
  uint32_t newest_ = 0;
  uint32_t newest_old_ = 0;
};

}  // namespace startrail
