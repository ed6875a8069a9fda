#include "proto/flow/segment_cache.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <string_view>
#include <utility>

#include "base/checksum.h"

namespace startrail {
namespace {

// What others work out for a new entry costs about as much as taking its steps this many times.
constexpr uint16_t kSightingsToCache = 4;
constexpr uint16_t kSightingCountMask = 7;
constexpr size_t kSightingSlots = size_t{1} << 19;
constexpr size_t kSegmentNumbers = size_t{1} << 16;

static_assert(sizeof(SegmentCache::Entry) == sizeof(StackEffect::Place));

}  // namespace

void SegmentCache::Use(const SegmentDictionary& dictionary) {
  if (generation_ == 0) Clear();
  dictionary_ = &dictionary;
  if (std::exchange(serial_, dictionary.serial()) != dictionary.serial()) by_number_.clear();
  by_number_.resize(std::min(dictionary.size(), kSegmentNumbers));
}

const SegmentCache::Entry* SegmentCache::VariantFor(const Entry& first,
                                                    std::span<const Frame> stack) const {
  uint64_t key = 0;
  return FindVariant(first, stack, key);
}

// Two variants agree down to the frame at which they part, so each lookup gets further down.
const SegmentCache::Entry* SegmentCache::FindVariant(const Entry& first,
                                                     std::span<const Frame> stack,
                                                     uint64_t& key) const {
  const auto implied_at = [&](size_t depth) -> Token {
    return depth < stack.size() ? stack[stack.size() - 1 - depth].implied : 0;
  };
  size_t depth = 0;
  for (const Entry* entry = &first;; ++depth) {
    const StackEffect effect = entry->effect();
    const size_t count = effect.resumed.size();
    while (depth < count && effect.resumed[depth].implied == implied_at(depth)) ++depth;
    if (depth > count || (depth == count && (effect.implied_below == StackEffect::kUntouched ||
                                             effect.implied_below == implied_at(depth)))) {
      return entry;
    }
    key = (uint64_t{entry->id} << 8 | depth) << kTokenBits | implied_at(depth);
    const auto found = variants_.find(key);
    if (found == variants_.end()) return nullptr;
    entry = &At(found->second);
  }
}

const SegmentCache::Entry* SegmentCache::Sight(uint16_t number, std::span<const Frame> stack,
                                               StepReader& reader) {
  const std::span<const uint32_t> words = (*dictionary_)[number];
  uint64_t checksum = 0;
  if (by_number_[number] == 0) {
    checksum = ChecksumOf({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
    __builtin_prefetch(&sightings_[checksum % kSightingSlots]);
    if (const auto found = by_checksum_.find(checksum); found != by_checksum_.end()) {
      if (!std::ranges::equal(WordsOf(At(found->second)), words)) return nullptr;
      by_number_[number] = found->second;
    }
  }
  const Entry* const first = Known(number);
  uint64_t key = 0;
  if (first != nullptr) {
    if (const Entry* const variant = FindVariant(*first, stack, key)) return variant;
    checksum = ChecksumOf({reinterpret_cast<const char*>(&key), sizeof key});
  }
  if (!IsSightedEnough(checksum) || reader.Read(words, stack) != words.size()) return nullptr;
  if (entries_ >= capacity_) {
    Clear();
    if (first != nullptr) return nullptr;
  }
  const uint32_t place = Add(words, reader.effect());
  if (first != nullptr) return &At(variants_[key] = place);
  return &At(by_number_[number] = by_checksum_[checksum] = place);
}

bool SegmentCache::IsSightedEnough(uint64_t hash) {
  uint16_t& sightings = sightings_[hash % kSightingSlots];
  const uint16_t tag = hash >> 48 & ~kSightingCountMask;
  sightings = (sightings & ~kSightingCountMask) == tag ? sightings + 1 : tag + 1;
  if (sightings - tag < kSightingsToCache) return false;
  sightings = 0;
  return true;
}

uint32_t SegmentCache::Add(std::span<const uint32_t> words, const StackEffect& effect) {
  const uint32_t place = cells_.size() - StackEffect::kReadAtOnce;
  cells_.resize(cells_.size() + 1 + effect.resumed.size() + effect.left.size());
  StackEffect::Place* cell = std::ranges::copy(effect.resumed, cells_.data() + place + 1).out;
  std::ranges::copy(effect.left, cell);
  words_.GrowTo((entries_ + 1) * kMaxSegmentWords);
  std::ranges::copy(words, &words_[entries_ * kMaxSegmentWords]);
  new (&cells_[place]) Entry{entries_++,
                             static_cast<uint8_t>(effect.resumed.size()),
                             static_cast<uint8_t>(effect.left.size()),
                             static_cast<uint8_t>(words.size()),
                             effect.calls_from_below,
                             effect.implied_below};
  return place;
}

void SegmentCache::Clear() {
  static std::atomic<uint64_t> generations = 0;
  generation_ = ++generations;
  std::ranges::fill(by_number_, 0);
  entries_ = 0;
  by_checksum_.clear();
  variants_.clear();
  cells_.assign(1 + StackEffect::kReadAtOnce, {});
  sightings_.resize(kSightingSlots);
}

}  // namespace startrail
