#include "tools/graph/use_filter.h"

namespace startrail {

size_t RemoveUses(std::span<GraphWord> words) {
  using enum GraphKind;
  constexpr uint32_t kOperands = KindBits({kNumber, kNumber2, kTarget});
  constexpr uint32_t kRemovable = kAccessKinds | kOperands | KindBits({kEnter, kExit});
  constexpr uint32_t kEntryToExit = GraphKey(0, kExit) - GraphKey(0, kEnter);
  GraphWord* out = words.data();
  const GraphWord* const end = words.data() + words.size();
  for (const GraphWord* next = words.data(); next != end;) {
    // The first event stays too, so that there is always a word before `out`.
    do {
      *out++ = *next++;
    } while (next != end && IsIn(next->kind(), kOperands));
    // No processor foresees the order of these kinds, so there is no branch on it.
    for (; next != end; ++next) {
      const GraphWord word = *next;
      const uint32_t exits = word.kind() == kExit ? 1 : 0;
      const uint32_t unpaired = (word.key - kEntryToExit - out[-1].key) & (0 - exits);
      if (!IsIn(word.kind(), kRemovable) || unpaired != 0 || out - exits == words.data()) break;
      *out = word;
      out += static_cast<ptrdiff_t>(word.kind() == kEnter ? 1 : 0) - exits;
    }
  }
  return out - words.data();
}

}  // namespace startrail
