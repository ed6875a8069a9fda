// Takes out of a block what an analysis of the graph's shape can do without: the accesses that
// write no reference, and nearly all calls. Those are most of the words.
//
// A replay needs the frames only where an exception is caught, and for an instance whose `new` does
// not plainly lead to Object's constructor.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "proto/graph/graph_words.h"

namespace startrail {

// Moves the words that stay to the front of their block. An entry waits on a stack until a word
// comes that depends on the frames, or until its exit takes it back. The stack also has a mark for
// each instance that awaits its id, with the place of its `new` as the site.
class UseFilter {
 public:
  // The kinds that may go, as may the operands that follow them.
  static constexpr uint32_t kKinds = kAccessKinds | KindBits({GraphKind::kEnter, GraphKind::kExit});

  // `room` is longer than the block.
  UseFilter(GraphWord* block, GraphWord* room) : block_(block), out_(block), room_(room) {
    *room = {0, GraphKey(0, GraphKind::kNumber)};
  }

  void Keep(GraphWord word) { *out_++ = word; }
  // For an event's first word, and the value of the word after it.
  void KeepEvent(GraphWord word, uint32_t operand) {
    using enum GraphKind;
    const GraphKind kind = word.kind();
    if (kind == kNew) {
      *++top_ = {word.value, GraphKey(out_ - block_, kNew)};
    } else if (kind == kBorn ? !TakeMark(operand) : IsIn(kind, KindBits({kCatch, kEnter, kExit}))) {
      KeepEntries();
    }
    Keep(word);
  }

  // False for a word that stays. No processor foresees the order of the others, so they share one
  // branch.
  bool Drops(const GraphWord& word) {
    constexpr uint32_t kEntryToExit =
        GraphKey(0, GraphKind::kExit) - GraphKey(0, GraphKind::kEnter);
    const Rule& rule = kRules[static_cast<size_t>(word.kind())];
    if (((word.key - kEntryToExit - top_->key) & rule.must_end_top) != 0) [[unlikely]]
      return false;
    top_[1] = word;
    top_ += rule.step;
    return true;
  }

  // Gives how many words stay.
  size_t Finish() {
    KeepEntries();
    return out_ - block_;
  }

 private:
  struct Rule {
    uint32_t must_end_top;  // a mask. Only an exit can, so any other kind that has it stays.
    int32_t step;
  };
  static constexpr auto kRules = [] {
    using enum GraphKind;
    std::array<Rule, 1 << kGraphKindBits> rules = {};
    for (size_t kind = 0; kind < rules.size(); ++kind) {
      if (!IsIn(static_cast<GraphKind>(kind), kKinds | KindBits({kNumber, kNumber2})))
        rules[kind].must_end_top = UINT32_MAX;
    }
    rules[static_cast<size_t>(kEnter)] = {0, 1};
    rules[static_cast<size_t>(kExit)] = {UINT32_MAX, -1};
    return rules;
  }();

  static bool IsEntry(GraphWord word) { return word.kind() == GraphKind::kEnter; }

  // Pairs an id with the last `new` as GraphReplay does: only entries without a receiver lie
  // between.
  bool TakeMark(uint32_t class_id) {
    GraphWord* mark = top_;
    while (IsEntry(*mark) && mark->value == 0) --mark;
    if (mark->kind() != GraphKind::kNew || mark->value != class_id) return false;
    for (; mark != top_; ++mark) mark[0] = mark[1];
    --top_;
    return true;
  }

  // Each entry goes ahead of the `new` of the next mark above it, or else to the end.
  void KeepEntries() {
    GraphWord* unmoved = out_;
    GraphWord* moved = out_ += std::count_if(room_, top_ + 1, IsEntry);
    for (; top_ != room_; --top_) {
      if (IsEntry(*top_)) {
        *--moved = *top_;
      } else if (moved != unmoved) {
        moved = std::copy_backward(block_ + top_->site(), unmoved, moved);
        unmoved = block_ + top_->site();
      }
    }
  }

  GraphWord* block_;
  GraphWord* out_;
  GraphWord* room_;  // no word that stays can match its first
  GraphWord* top_ = room_;
};

}  // namespace startrail
