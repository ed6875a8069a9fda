// A number for each object of a graph, in a file, so that memory does not grow with a run's length.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/file_array.h"
#include "proto/graph/graph_words.h"
#include "tools/graph/graph_time.h"

namespace startrail {

template <typename T>
class IdArray {
 public:
  // Null after a failure.
  T* Find(uint32_t id) {
    id &= kMaxGraphId;
    return blocks_[id >> kBlockBits] == kInUse || Use(id >> kBlockBits) ? array_.data() + id
                                                                        : nullptr;
  }
  void Set(uint32_t id, T value) {
    if (T* const entry = Find(id)) [[likely]]
      *entry = value;
  }
  // Set for a hot loop, which could not keep this object's members in registers. It takes no id
  // past kMaxGraphId.
  auto Setter() {
    Find(0);
    return [this, blocks = blocks_.data(), data = array_.data()](uint32_t id, T value) {
      if (blocks[id >> kBlockBits] == kInUse || Use(id >> kBlockBits)) [[likely]]
        data[id] = value;
    };
  }
  T Get(uint32_t id) const {
    id &= kMaxGraphId;
    return blocks_[id >> kBlockBits] != kAbsent ? array_.data()[id] : 0;
  }
  // Now and then, gives back the memory of the blocks that have not been written since the last
  // time. The others go far less often, as each page that is written again costs a fault.
  void Release(Epoch now) {
    const Epoch before = std::exchange(epoch_, now);
    if (now / kEpochsForIdle == before / kEpochsForIdle) return;
    if (now / kEpochsForAll != before / kEpochsForAll) std::ranges::replace(blocks_, kInUse, kIdle);
    const auto first_id = [&](auto block) { return (block - blocks_.begin()) << kBlockBits; };
    for (auto idle = blocks_.begin(); idle != blocks_.end();) {
      const auto used = std::find(idle, blocks_.end(), kInUse);
      array_.Release(first_id(idle), first_id(used));
      for (idle = used; idle != blocks_.end() && *idle == kInUse; ++idle) *idle = kIdle;
    }
  }
  const absl::Status& status() const { return status_; }

 private:
  enum Block : uint8_t { kAbsent, kIdle, kInUse };
  static constexpr int kBlockBits = 18;
  static constexpr Epoch kEpochsForIdle = 8;
  static constexpr Epoch kEpochsForAll = 1024;

  [[gnu::noinline]] bool Use(size_t block) {
    if (blocks_[block] == kAbsent) {
      if (status_.ok()) status_ = array_.Reserve(block << kBlockBits, (block + 1) << kBlockBits);
      if (!status_.ok()) return false;
    }
    blocks_[block] = kInUse;
    return true;
  }

  FileArray<T> array_{size_t{kMaxGraphId} + 1};
  std::vector<Block> blocks_ = std::vector<Block>((kMaxGraphId >> kBlockBits) + 1);
  absl::Status status_;
  Epoch epoch_ = 0;
};

}  // namespace startrail
