// Finds an object's place in a list of ids, in 6 bytes an object.
#pragma once

#include <cstdint>
#include <span>

#include "absl/hash/hash.h"
#include "base/huge_pages.h"
#include "proto/records/ids.h"

namespace startrail {

class NodeIndex {
 public:
  // `ids` must outlive the index. Its first entry is not indexed; of equal ids the first counts.
  explicit NodeIndex(std::span<const ObjectId> ids) : ids_(ids), slots_(ids.size() * 3 / 2 + 1) {
    while (ids.size() >> place_bits_ != 0) ++place_bits_;
    for (size_t place = 1; place < ids.size(); ++place) {
      if (place + kLookAhead < ids.size()) Prefetch(ids[place + kLookAhead]);
      uint32_t& slot = slots_[SlotOf(ids[place])];
      if (slot == 0) slot = Fingerprint(Hash(ids[place])) | static_cast<uint32_t>(place);
    }
  }

  // How many calls ahead of Find a call of Prefetch pays.
  static constexpr size_t kLookAhead = 16;
  void Prefetch(ObjectId id) const { __builtin_prefetch(&slots_[Home(Hash(id))]); }
  // 0 if the id is not in the list.
  uint32_t Find(ObjectId id) const { return Place(slots_[SlotOf(id)]); }

 private:
  static uint64_t Hash(ObjectId id) { return absl::Hash<ObjectId>()(id) * 0x9e3779b97f4a7c15; }
  size_t Home(uint64_t hash) const { return (hash >> 32) * slots_.size() >> 32; }
  // The bits of a slot that a place does not need hold part of the hash, which saves most of the
  // cache misses of comparing ids.
  uint32_t Fingerprint(uint64_t hash) const { return static_cast<uint32_t>(hash << place_bits_); }
  uint32_t Place(uint32_t slot) const { return slot & ((uint64_t{1} << place_bits_) - 1); }

  size_t SlotOf(ObjectId id) const {
    const uint64_t hash = Hash(id);
    for (size_t at = Home(hash);; at = at + 1 == slots_.size() ? 0 : at + 1) {
      const uint32_t place = Place(slots_[at]);
      if (place == 0 || (slots_[at] - place == Fingerprint(hash) && ids_[place] == id)) return at;
    }
  }

  std::span<const ObjectId> ids_;
  BigVector<uint32_t> slots_;
  int place_bits_ = 0;
};

}  // namespace startrail
