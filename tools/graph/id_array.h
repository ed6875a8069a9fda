// A number for each object of a graph, in a file, so that memory does not grow with a run's length.
#pragma once

#include <cstdint>
#include <vector>

#include "base/file_array.h"
#include "proto/graph/graph_words.h"

namespace startrail {

template <typename T>
class IdArray {
 public:
  // After a failure, it forgets what it is given.
  void Set(uint32_t id, T value) {
    id &= kMaxGraphId;
    if (reserved_[id >> kBlockBits] != 0 || Reserve(id >> kBlockBits)) array_.data()[id] = value;
  }
  T Get(uint32_t id) const {
    id &= kMaxGraphId;
    return reserved_[id >> kBlockBits] != 0 ? array_.data()[id] : 0;
  }
  // Gives back the memory of all that has been used so far.
  void Release() { array_.Release(); }
  const absl::Status& status() const { return status_; }

 private:
  static constexpr int kBlockBits = 18;

  [[gnu::noinline]] bool Reserve(size_t block) {
    if (status_.ok()) status_ = array_.Reserve(block << kBlockBits, (block + 1) << kBlockBits);
    reserved_[block] = status_.ok();
    return status_.ok();
  }

  FileArray<T> array_{size_t{kMaxGraphId} + 1};
  std::vector<uint8_t> reserved_ = std::vector<uint8_t>((kMaxGraphId >> kBlockBits) + 1);
  absl::Status status_;
};

}  // namespace startrail
