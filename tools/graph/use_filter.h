// Takes out of a block what an analysis of the graph's shape can do without: the accesses that
// write no reference, and the calls in which nothing else happens. Those are most of the words.
#pragma once

#include <cstddef>
#include <cstdint>

#include "proto/graph/graph_words.h"

namespace startrail {

// Moves the words that stay to the front of their block. It must keep the first.
class UseFilter {
 public:
  // The kinds that may go, as may the operands that follow them.
  static constexpr uint32_t kKinds = kAccessKinds | KindBits({GraphKind::kEnter, GraphKind::kExit});

  explicit UseFilter(GraphWord* block) : block_(block), out_(block), kept_(block) {}

  void Keep(GraphWord word) {
    *out_++ = word;
    kept_ = out_;
  }

  // No processor foresees the order of these kinds, so there is no branch on it.
  void Offer(GraphWord word) {
    constexpr uint32_t kEntryToExit =
        GraphKey(0, GraphKind::kExit) - GraphKey(0, GraphKind::kEnter);
    const ptrdiff_t exits = word.kind() == GraphKind::kExit ? 1 : 0;
    const ptrdiff_t pairs = exits & (out_ != kept_ ? 1 : 0);
    if (((word.key - kEntryToExit - out_[-1].key) & -pairs) != 0) [[unlikely]]
      return Keep(word);
    *out_ = word;
    kept_ += exits - pairs;
    out_ += (word.kind() == GraphKind::kEnter ? 1 : 0) + exits - 2 * pairs;
  }

  size_t size() const { return out_ - block_; }

 private:
  GraphWord* block_;
  GraphWord* out_;
  GraphWord* kept_;  // from here on there are only entries, which an exit may take back
};

}  // namespace startrail
