// A number for each object of a graph, in a file, so that memory does not grow with a run's length.
#pragma once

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
    return reserved_[id >> kBlockBits] != 0 || Reserve(id >> kBlockBits) ? array_.data() + id
                                                                         : nullptr;
  }
  void Set(uint32_t id, T value) {
    id &= kMaxGraphId;
    if (reserved_[id >> kBlockBits] != 0 || Reserve(id >> kBlockBits)) [[likely]]
      array_.data()[id] = value;
  }
  // Set for a hot loop, which could not keep this object's members in registers. It takes no id
  // past kMaxGraphId.
  auto Setter() {
    Find(0);
    return [this, reserved = reserved_.data(), data = array_.data()](uint32_t id, T value) {
      if (reserved[id >> kBlockBits] != 0 || Reserve(id >> kBlockBits)) [[likely]]
        data[id] = value;
    };
  }
  T Get(uint32_t id) const {
    id &= kMaxGraphId;
    return reserved_[id >> kBlockBits] != 0 ? array_.data()[id] : 0;
  }
  // Gives back the memory of all that has been used, unless it has done so in a recent epoch.
  void Release(Epoch now) {
    if (const Epoch period = now / kEpochsPerRelease; std::exchange(period_, period) != period)
      array_.Release();
  }
  const absl::Status& status() const { return status_; }

 private:
  static constexpr int kBlockBits = 18;
  static constexpr Epoch kEpochsPerRelease = 64;

  [[gnu::noinline]] bool Reserve(size_t block) {
    if (status_.ok()) status_ = array_.Reserve(block << kBlockBits, (block + 1) << kBlockBits);
    reserved_[block] = status_.ok();
    return status_.ok();
  }

  FileArray<T> array_{size_t{kMaxGraphId} + 1};
  std::vector<uint8_t> reserved_ = std::vector<uint8_t>((kMaxGraphId >> kBlockBits) + 1);
  absl::Status status_;
  Epoch period_ = 0;
};

}  // namespace startrail
