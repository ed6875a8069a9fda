// The way into the flow for all who want it fast. It cuts a chunk's words into stretches, and its
// user takes each either as a whole, or event by event from the decoder:
//
//   walker.Start(chunk.words);
//   for (size_t count = words_before_the_next_record; count > 0;) {
//     const Stretch& stretch = walker.Next(count, decoder);
//     if (stretch.usual && TakeWhole(stretch)) {
//       decoder.Apply(stretch.effect);
//     } else {
//       decoder.Feed(stretch.words, visitor);
//     }
//   }
//
// Most stretches are segments that keep coming. For those, TakeWhole works out from the steps what
// it wants to know only once, and keeps that in SegmentNotes. docs/design/flow.md has an example.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "proto/flow/chunk_words.h"
#include "proto/flow/segment_cache.h"
#include "proto/flow/step_reader.h"
#include "proto/flow_decoder.h"

namespace startrail {

class FlowWalker;

// Lasts until the walker gives the next.
struct Stretch {
  static constexpr uint32_t kNoSegment = UINT32_MAX;

  // Only until the decoder moves. For a cached segment, this takes time.
  std::span<const Step> steps() const;
  bool cached() const { return segment != kNoSegment; }

  std::span<const uint32_t> words;
  // All its words are usual, and suit the stack. Only then do the other members mean anything.
  bool usual = false;
  StackEffect effect;
  size_t depth = 0;  // of the stack before it
  // A segment's steps are the same each time.
  uint32_t segment = kNoSegment;
  uint64_t generation = 0;  // of that id
  FlowWalker* walker = nullptr;
};

// What one user of the flow knows of each cached segment.
template <typename Note>
class SegmentNotes {
 public:
  // A new one is Note(). `before_forgetting` is called if the ids of the older ones are now void.
  template <typename BeforeForgetting>
  Note& Of(const Stretch& stretch, BeforeForgetting&& before_forgetting) {
    if (generation_ != stretch.generation) [[unlikely]] {
      before_forgetting();
      notes_.clear();
      generation_ = stretch.generation;
    }
    if (stretch.segment >= notes_.size()) notes_.resize(stretch.segment + 1);
    return notes_[stretch.segment];
  }
  Note& Of(const Stretch& stretch) {
    return Of(stretch, [] {});
  }
  std::span<const Note> all() const { return notes_; }  // by id
  Note& operator[](uint32_t id) { return notes_[id]; }

 private:
  uint64_t generation_ = 0;
  std::vector<Note> notes_;
};

// One serves any number of threads of a trace, a chunk at a time.
class FlowWalker {
 public:
  static constexpr size_t kDefaultSegments = size_t{1} << 17;

  explicit FlowWalker(const FlowTables& tables, size_t cached_segments = kDefaultSegments)
      : reader_(tables), cache_(cached_segments) {}

  // The words must last while they are walked.
  void Start(const ChunkWords& words);
  // Takes at least one and at most `count` of the words that are left, and lowers `count`. The
  // decoder must have taken all stretches before.
  const Stretch& Next(size_t& count, const FlowDecoder& decoder);
  // The same for a user who wants every event, and so has no use for a stretch.
  std::span<const uint32_t> NextWords(size_t& count);
  // The short way for a user who needs only the id of a segment and the depth of the stack before
  // it. Moves the decoder over the cached segments that come next, while `take(id, depth)` is true.
  // Lowers `count` and gives it.
  template <typename Take>
  size_t TakeSegments(size_t& count, FlowDecoder& decoder, Take take) {
    if (!open_.empty() || decoder.unfinished_path() != 0) return count;
    // The stack has spare frames meanwhile, and the members are copied so as to stay in registers.
    std::vector<Frame>& stack = decoder.state_.stack;
    std::span<Frame> room = stack;
    size_t depth = stack.size();
    size_t words = count;
    std::span<const uint16_t> segments = segments_;
    for (; !segments.empty(); segments = segments.subspan(1)) {
      cache_.Prefetch(segments);
      const SegmentCache::Entry* entry = cache_.Known(segments[0]);
      if (entry == nullptr || entry->length > words) break;
      if (!FlowDecoder::Suits(entry->effect(), room.first(depth))) {
        entry = cache_.VariantFor(*entry, room.first(depth));
        if (entry == nullptr || !FlowDecoder::Suits(entry->effect(), room.first(depth))) break;
      }
      if (!take(entry->id, depth)) break;
      const StackEffect effect = entry->effect();
      words -= entry->length;
      depth -= effect.resumed.size();
      if (depth + effect.left.size() + StackEffect::kReadAtOnce > room.size()) [[unlikely]] {
        stack.resize(depth + effect.left.size() + 3 * StackEffect::kReadAtOnce);
        room = stack;
      }
      const auto put = [to = &room[depth], from = effect.left.data()](size_t i) {
        to[i] = {MethodId{from[i].method}, from[i].token, false, from[i].implied};
      };
#pragma GCC unroll 8
      for (size_t i = 0; i < StackEffect::kReadAtOnce; ++i) put(i);
      for (size_t i = StackEffect::kReadAtOnce; i < effect.left.size(); ++i) put(i);
      depth += effect.left.size();
    }
    stack.resize(depth);
    segments_ = segments;
    return count = words;
  }
  // Moves the decoder over that many words, and tells nobody.
  void Skip(size_t count, FlowDecoder& decoder);
  // Call it between chunks, when tables have been forgotten.
  void ForgetSegments() { cache_.Clear(); }

 private:
  friend struct Stretch;

  bool TakeCached(const FlowDecoder& decoder);
  void OpenNextSegment();
  std::span<const Step> Steps();

  StepReader reader_;
  SegmentCache cache_;
  // What is left of the chunk, in this order.
  std::span<const uint32_t> open_;
  std::span<const uint16_t> segments_;
  std::span<const uint32_t> rest_;
  const SegmentDictionary* dictionary_ = nullptr;

  Stretch stretch_;
  std::span<const Frame> stack_;  // before it
  bool has_steps_ = false;
};

inline std::span<const Step> Stretch::steps() const { return walker->Steps(); }

}  // namespace startrail
