// Gives a tally what FlowDecoder would give it, several times faster, for the usual word: a whole
// path that enters a method or continues the top frame. Which of these a word does, and whether it
// has an operand or branches, is hard for a processor to predict, so the loop branches on none of
// that. All other words are the decoder's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "proto/flow_decoder.h"
#include "tools/analyzer/counting/segment_memo.h"
#include "tools/analyzer/counting/tally.h"

namespace startrail {

class WordCounter {
 public:
  // It keeps summaries of up to `segments` segments.
  WordCounter(const FlowTables& tables, Tally& tally, size_t segments = 0)
      : tables_(tables), tally_(tally), memo_(tally, segments) {}

  // Lets Count use the chunk's segments. It then takes only the chunk's words, in their order.
  void StartChunk(const Chunk& chunk);
  // Comes before the tally's Take.
  void Flush() { memo_.Flush(); }

  // Takes words up to the first unusual one, but never the last two, leaves the decoder as if it
  // had been fed them, and returns their number. Each call also takes time in step with the depth
  // of the stack. The tally must follow the decoder's thread.
  size_t Count(FlowDecoder& decoder, std::span<const uint32_t> words);

 private:
  // Gives the first word not taken: one at or past `end`, or an unusual one.
  const uint32_t* CountBlock(const uint32_t* word, const uint32_t* end, size_t& depth);
  // For a word whose successor its slot does not expect. Counts what the loop will not, and gives
  // the slot, or null for an unusual word.
  Slot* Prepare(const uint32_t* word, Token frame);
  FlowSegment NextSegment();

  const FlowTables& tables_;
  Tally& tally_;
  // Each frame's last token, by depth from 1. A 0 stands below those that the loop may touch.
  std::vector<Token> frames_;
  SegmentMemo memo_;
  std::span<const FlowSegment> segments_;  // those of the chunk that are yet to come
  const uint32_t* segment_start_ = nullptr;
};

}  // namespace startrail
