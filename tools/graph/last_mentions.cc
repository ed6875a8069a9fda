#include "tools/graph/last_mentions.h"

#include <algorithm>
#include <array>

#include "tools/graph/use_filter.h"

namespace startrail {
namespace {

constexpr uint32_t kNumbers = KindBits({GraphKind::kNumber, GraphKind::kNumber2});

// Each leaves an id of a word's value, which is null for a number.
constexpr auto kIdMasks = [] {
  std::array<uint32_t, 1 << kGraphKindBits> masks = {};
  for (uint32_t kind = 0; kind < masks.size(); ++kind)
    masks[kind] = GraphWord{0, kind}.names_object() ? kMaxGraphId : 0;
  return masks;
}();

struct NoFilter {
  void Keep(const GraphWord& /*word*/) {}
  void KeepEvent(const GraphWord& /*word*/, uint32_t /*operand*/) {}
  bool Drops(const GraphWord& word) { return IsIn(word.kind(), UseFilter::kKinds | kNumbers); }
};

}  // namespace

void LastMentions::TakeBlock(uint64_t log, uint64_t latest, std::span<const GraphWord> words) {
  Take(log, latest, words, NoFilter());
}

size_t LastMentions::TakeAndFilter(uint64_t log, uint64_t latest, std::span<GraphWord> words) {
  room_.resize(std::max(room_.size(), words.size() + 1));
  return Take(log, latest, words, UseFilter(words.data(), room_.data())).Finish();
}

template <typename Filter>
Filter LastMentions::Take(uint64_t log, uint64_t latest, std::span<const GraphWord> words,
                          Filter filter) {
  using enum GraphKind;
  constexpr uint32_t kUses =
      UseFilter::kKinds | KindBits({kCatch, kStore, kStoreElement, kStoreAt});
  // A block is short, so all of it counts as being in the epoch in which it was packed.
  latest_ = std::max(latest_, EpochOf(latest));
  const uint64_t epoch = uint64_t{latest_} << kInstantBits;
  Instant now = next_instants_[log];
  const auto note = [&](uint32_t id, Instant use) {
    if (uint64_t* const entry = entries_.Find(id))
      *entry = epoch | std::max(*entry & kAllOfInstant, use & kAllOfInstant);
  };
  auto set = entries_.Setter();
  const GraphWord* next = words.data();
  const GraphWord* const end = next + words.size();
  const auto take_plain_uses = [&](auto use) {
#pragma GCC unroll 4
    for (; next != end; ++next) {
      const uint32_t id = next->value & kIdMasks[static_cast<size_t>(next->kind())];
      if (!filter.Drops(*next)) break;
      use(id);
    }
  };
  while (next != end) {
    const GraphWord word = *next++;
    const GraphKind kind = word.kind();
    filter.KeepEvent(word, next != end ? next->value : 0);
    if (kind == kClock) now = InstantOf(WholeTime(word.value, latest));
    if (word.names_object()) note(word.value, IsIn(kind, kUses) ? now : 0);
    if (Ticks(kind)) now = InstantOf(TimeOf(now) + 1);
    if (kind == kBorn) now = AfterBirth(now);
    for (; next != end && IsIn(next->kind(), kNumbers); ++next) filter.Keep(*next);
    if (next != end && next->kind() == kTarget) {
      note(next->value, 0);
      filter.Keep(*next++);
    }
    // Unless another thread's words are ahead, no entry is later, so none has to be read.
    if (now >= highest_) {
      take_plain_uses([&, entry = epoch | (now & kAllOfInstant)](uint32_t id) { set(id, entry); });
    } else {
      take_plain_uses([&](uint32_t id) { note(id, now); });
    }
  }
  highest_ = std::max(highest_, now);
  next_instants_[log] = now;
  ReleaseMemory(latest_);
  return filter;
}

absl::Status LastMentions::status() const {
  if (TimeOf(highest_) >> kTimeBits == 0) return entries_.status();
  return absl::OutOfRangeError("the object graph has more than 68 billion allocations and writes");
}

}  // namespace startrail
