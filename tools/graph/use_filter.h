// Takes out of a block what an analysis of the graph's shape can do without: the accesses that
// write no reference, and the calls in which no instance is made and nothing is caught. Those are
// most of the words.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "proto/graph/graph_words.h"

namespace startrail {

// Moves the words that stay to the front of their block. An entry waits until a word comes that
// depends on the frames, or until its exit takes it back.
class UseFilter {
 public:
  // The kinds that may go, as may the operands that follow them.
  static constexpr uint32_t kKinds = kAccessKinds | KindBits({GraphKind::kEnter, GraphKind::kExit});

  // `room` is longer than the block.
  UseFilter(GraphWord* block, GraphWord* room) : block_(block), out_(block), room_(room) {}

  void Keep(GraphWord word) { *out_++ = word; }
  // For an event's first word.
  void KeepEvent(GraphWord word) {
    using enum GraphKind;
    if (IsIn(word.kind(), KindBits({kNew, kBorn, kCatch, kEnter, kExit}))) KeepEntries();
    Keep(word);
  }

  // No processor foresees the order of these kinds, so the only branch is for an exit that stays.
  void Offer(const GraphWord& word) {
    constexpr uint32_t kEntryToExit =
        GraphKey(0, GraphKind::kExit) - GraphKey(0, GraphKind::kEnter);
    const int32_t step = kSteps[static_cast<size_t>(word.kind())];
    if (((word.key - kEntryToExit - top_->key) & (step >> 1)) != 0) [[unlikely]]
      return KeepEvent(word);
    top_[1] = word;
    top_ += step;
  }

  // Gives how many words stay.
  size_t Finish() {
    KeepEntries();
    return out_ - block_;
  }

 private:
  static constexpr auto kSteps = [] {
    std::array<int32_t, 1 << kGraphKindBits> steps = {};
    steps[static_cast<size_t>(GraphKind::kEnter)] = 1;
    steps[static_cast<size_t>(GraphKind::kExit)] = -1;
    return steps;
  }();

  void KeepEntries() {
    for (const GraphWord* entry = room_; entry != top_;) Keep(*++entry);
    top_ = room_;
  }

  GraphWord* block_;
  GraphWord* out_;
  GraphWord* room_;  // its first word is zero, and so is no entry
  GraphWord* top_ = room_;
};

}  // namespace startrail
