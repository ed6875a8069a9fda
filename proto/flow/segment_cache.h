// Remembers what each segment that keeps coming does to the stack, and gives it a small id under
// which others can remember more. It goes by a segment's words, as dictionaries come and go.
//
// The paths that a segment implies depend on the calls that it returns to. Each such case is a
// variant, with an entry and an id of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow/chunk_words.h"
#include "proto/flow/step_reader.h"

namespace startrail {

class SegmentCache {
 public:
  // In memory, its resumed and left frames follow it.
  struct Entry {
    uint32_t id = 0;
    uint8_t resumed = 0;
    uint8_t left = 0;
    uint8_t length = 0;
    bool calls_from_below = false;
    Token implied_below = 0;

    StackEffect effect() const {
      const auto* places = reinterpret_cast<const StackEffect::Place*>(this + 1);
      return {{places, resumed}, {places + resumed, left}, calls_from_below, implied_below};
    }
  };

  // Forgets all each time that it has `capacity` entries.
  explicit SegmentCache(size_t capacity) : capacity_(capacity) {}

  // The dictionary that numbers refer to from now on.
  void Use(const SegmentDictionary& dictionary);
  // The segment's first variant. Null until it has been sighted a few times, and if it has an
  // unusual word. An entry lasts until the next Sight.
  const Entry* Known(uint16_t number) const {
    return by_number_[number] != 0 ? &At(by_number_[number]) : nullptr;
  }
  // The variant for this stack; null if there is none yet. The stack may still not suit it.
  const Entry* VariantFor(const Entry& first, std::span<const Frame> stack) const;
  // The same, but it counts the sighting, and may add the entry.
  const Entry* Sight(uint16_t number, std::span<const Frame> stack, StepReader& reader);
  std::span<const uint32_t> WordsOf(const Entry& entry) const {
    return {&words_[entry.id * kMaxSegmentWords], entry.length};
  }
  // Fetches into the processor's cache what Known will give for the segments that come soon. GCC
  // takes a call of this for useless, and drops it unless it is inlined first.
  [[gnu::always_inline]] void Prefetch(std::span<const uint16_t> coming) const {
    if (coming.size() <= 2 * kLookAhead) return;
    __builtin_prefetch(&by_number_[coming[2 * kLookAhead]]);
    const uint16_t number = coming[kLookAhead];
    const void* const soon = by_number_[number] != 0 ? static_cast<const void*>(Known(number))
                                                     : (*dictionary_)[number].data();
    __builtin_prefetch(soon);
    __builtin_prefetch(static_cast<const char*>(soon) + 63);
  }
  // Ids start from 0 again whenever this changes. No two caches ever have the same.
  uint64_t generation() const { return generation_; }
  void Clear();

 private:
  static constexpr size_t kLookAhead = 8;

  const Entry& At(uint32_t place) const { return *reinterpret_cast<const Entry*>(&cells_[place]); }
  // Leaves in `key` the last that it looked up in `variants_`.
  const Entry* FindVariant(const Entry& first, std::span<const Frame> stack, uint64_t& key) const;
  bool IsSightedEnough(uint64_t hash);
  uint32_t Add(std::span<const uint32_t> words, const StackEffect& effect);

  const size_t capacity_;
  const SegmentDictionary* dictionary_ = nullptr;
  uint64_t serial_ = 0;
  uint64_t generation_ = 0;
  uint32_t entries_ = 0;
  // These three give an entry's place in `cells_`; 0 for none.
  std::vector<uint32_t> by_number_;
  absl::flat_hash_map<uint64_t, uint32_t> by_checksum_;
  // By another variant, the first frame from the top that differs from it, and what that implies.
  absl::flat_hash_map<uint64_t, uint32_t> variants_;
  std::vector<StackEffect::Place> cells_;
  SparseArray<uint32_t> words_;  // apart from the cells, as they are seldom read
  // By some bits of a checksum: more of its bits, and a count. A newcomer takes over the slot.
  std::vector<uint16_t> sightings_;
};

}  // namespace startrail
