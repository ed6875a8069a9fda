#include "tools/graph/last_mentions.h"

#include <algorithm>

namespace startrail {

void LastMentions::TakeBlock(uint64_t log, uint64_t latest, std::span<const GraphWord> words) {
  using enum GraphKind;
  constexpr uint32_t kPlainUses = kAccessKinds | KindBits({kEnter, kExit, kCatch});
  constexpr uint32_t kWrites = KindBits({kStore, kStoreElement, kStoreAt});
  constexpr uint32_t kOperands = KindBits({kNumber, kNumber2});
  // A block is short, so all of it counts as being in the epoch in which it was packed.
  latest_ = std::max(latest_, EpochOf(latest));
  const uint64_t epoch = uint64_t{latest_} << kInstantBits;
  Instant now = next_instants_[log];
  const auto note = [&](uint32_t id, Instant use) {
    if (uint64_t* const entry = entries_.Find(id))
      *entry = epoch | std::max(*entry & kAllOfInstant, use & kAllOfInstant);
  };
  const auto is_plain = [&](GraphWord word) { return IsIn(word.kind(), kPlainUses | kOperands); };
  const auto used_by = [&](GraphWord word) {
    return word.value & (0 - static_cast<uint32_t>(IsIn(word.kind(), kPlainUses)));
  };
  for (const GraphWord *next = words.data(), *const end = next + words.size(); next != end;) {
    // Unless another thread's words are ahead, no entry is later, so none has to be read.
    if (now >= highest_) {
      const uint64_t entry = epoch | (now & kAllOfInstant);
      for (; next != end && is_plain(*next); ++next) entries_.Set(used_by(*next), entry);
      if (next == end) break;
    }
    const GraphWord word = *next++;
    const GraphKind kind = word.kind();
    if (is_plain(word)) {
      note(used_by(word), now);
    } else if (kind == kClock) {
      now = InstantOf(WholeTime(word.value, latest));
    } else {
      if (word.names_object()) note(word.value, IsIn(kind, kWrites) ? now : 0);
      if (Ticks(kind)) now = InstantOf(TimeOf(now) + 1);
      if (kind == kBorn) now = AfterBirth(now);
    }
  }
  highest_ = std::max(highest_, now);
  next_instants_[log] = now;
  ReleaseMemory(latest_);
}

absl::Status LastMentions::status() const {
  if (TimeOf(highest_) >> kTimeBits == 0) return entries_.status();
  return absl::OutOfRangeError("the object graph has more than 68 billion allocations and writes");
}

}  // namespace startrail
