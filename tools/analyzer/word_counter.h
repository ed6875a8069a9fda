// Gives a tally what FlowDecoder would give it, several times faster, for the usual word: a whole
// path that enters a method or continues the top frame. Which of these a word does is hard for a
// processor to predict, so the loop does not branch on it. All other words are the decoder's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "proto/flow_decoder.h"
#include "tools/analyzer/tally.h"

namespace startrail {

class WordCounter {
 public:
  WordCounter(const FlowTables& tables, Tally& tally) : tables_(tables), tally_(tally) {}

  // Takes words up to the first unusual one, leaves the decoder as if it had been fed them, and
  // returns their number. Each call also takes time in step with the depth of the stack.
  size_t Count(FlowDecoder& decoder, std::span<const uint32_t> words);

  // Hands the tally the paths counted so far. It gets operands at once.
  void Flush();

 private:
  struct Slot {
    uint64_t count = 0;
    Token table = 0;  // its first token; 0 until the slot is prepared
    uint8_t enters = 0;
    uint8_t leaves = 0;
    uint8_t operand_words = 0;
  };
  struct Cursor {
    size_t word = 0;
    size_t top = 0;        // in frames_
    size_t noted = 0;      // in with_operands_
    uint32_t awaited = 0;  // operand words
    Token token = 0;       // the last one
  };

  // Stops at `end`, at an unusual word, or at a slot that is not prepared.
  void CountPaths(const uint32_t* words, size_t end, Cursor& cursor);
  void CountOperands(const uint32_t* words, Cursor& cursor);
  // False if there was nothing to prepare.
  bool Prepare(uint32_t word);

  const FlowTables& tables_;
  Tally& tally_;
  std::vector<Slot> slots_;  // by token
  // Each is its last token above its table. The first stands for all that the loop must not touch.
  std::vector<uint64_t> frames_;
  std::vector<uint32_t> with_operands_;  // where the block's tokens that have operands are
};

}  // namespace startrail
