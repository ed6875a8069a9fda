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

const SegmentCache::Entry* SegmentCache::Sight(uint16_t number, StepReader& reader) {
  const std::span<const uint32_t> words = (*dictionary_)[number];
  const uint64_t checksum =
      ChecksumOf(std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
  uint16_t& sightings = sightings_[checksum % kSightingSlots];
  __builtin_prefetch(&sightings);
  if (const auto found = by_checksum_.find(checksum); found != by_checksum_.end()) {
    if (!std::ranges::equal(WordsOf(At(found->second)), words)) return nullptr;
    return &At(by_number_[number] = found->second);
  }
  const uint16_t tag = checksum >> 48 & ~kSightingCountMask;
  sightings = (sightings & ~kSightingCountMask) == tag ? sightings + 1 : tag + 1;
  if (sightings - tag < kSightingsToCache) return nullptr;
  sightings = 0;
  if (reader.Read(words) != words.size()) return nullptr;

  if (by_checksum_.size() >= capacity_) Clear();
  const StackEffect& effect = reader.effect();
  const uint32_t place = cells_.size() - StackEffect::kReadAtOnce;
  cells_.resize(cells_.size() + 1 + effect.resumed.size() + effect.left.size());
  StackEffect::Place* cell = std::ranges::copy(effect.resumed, cells_.data() + place + 1).out;
  std::ranges::copy(effect.left, cell);
  words_.GrowTo((by_checksum_.size() + 1) * kMaxSegmentWords);
  std::ranges::copy(words, &words_[by_checksum_.size() * kMaxSegmentWords]);
  const Entry* entry = new (&cells_[place])
      Entry{static_cast<uint32_t>(by_checksum_.size()), static_cast<uint8_t>(effect.resumed.size()),
            static_cast<uint8_t>(effect.left.size()), static_cast<uint8_t>(words.size()),
            effect.calls_from_below};
  by_number_[number] = by_checksum_[checksum] = place;
  return entry;
}

void SegmentCache::Clear() {
  static std::atomic<uint64_t> generations = 0;
  generation_ = ++generations;
  std::ranges::fill(by_number_, 0);
  by_checksum_.clear();
  cells_.assign(1 + StackEffect::kReadAtOnce, {});
  sightings_.resize(kSightingSlots);
}

}  // namespace startrail
