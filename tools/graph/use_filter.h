// Takes out of a block what an analysis of the graph's shape can do without: the accesses that
// write no reference, and the calls in which nothing else happens. Those are most of the words.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "proto/graph/graph_words.h"

namespace startrail {

// Moves the words that stay to the front of their block. It must keep the first.
class UseFilter {
 public:
  // The kinds that may go, as may the operands that follow them.
  static constexpr uint32_t kKinds = kAccessKinds | KindBits({GraphKind::kEnter, GraphKind::kExit});

  explicit UseFilter(GraphWord* block) : block_(block), kept_(block) {}

  void Keep(const GraphWord& word) {
    kept_ += std::exchange(entries_, 0);
    *kept_++ = word;
  }

  // No processor foresees the order of these kinds, so there is no branch on it.
  void Offer(const GraphWord& word) {
    constexpr uint32_t kEntryToExit =
        GraphKey(0, GraphKind::kExit) - GraphKey(0, GraphKind::kEnter);
    const int64_t step = kSteps[static_cast<size_t>(word.kind())];
    const int64_t lacks_entry = (entries_ + step) >> 63;  // 0 or -1
    GraphWord* const out = kept_ + entries_;
    if (((word.key - kEntryToExit - out[-1].key) & ((step >> 1) ^ lacks_entry)) != 0) [[unlikely]]
      return Keep(word);
    *out = word;
    kept_ -= lacks_entry;
    entries_ += step - lacks_entry;
  }

  size_t size() const { return kept_ + entries_ - block_; }

 private:
  static constexpr auto kSteps = [] {
    std::array<int8_t, 1 << kGraphKindBits> steps = {};
    steps[static_cast<size_t>(GraphKind::kEnter)] = 1;
    steps[static_cast<size_t>(GraphKind::kExit)] = -1;
    return steps;
  }();

  GraphWord* block_;
  GraphWord* kept_;
  int64_t entries_ = 0;  // that follow those that are kept, and that an exit may take back
};

}  // namespace startrail
