// Reads usual words without moving a call stack, several times faster than FlowDecoder would.
//
// A word is usual if it names a whole path that either enters a method or continues the top frame,
// and has all its operands. Nearly all words are. The rest tell of exceptions, of paths cut short,
// of frames entered before the recording began and of calls that miss their callee, and are left to
// the decoder. A seeded test holds the two to the same events.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "proto/flow/chunk_words.h"
#include "proto/flow_decoder.h"

namespace startrail {

// A return can imply any number of paths. Words that give more steps than this are not read at
// once.
inline constexpr size_t kMaxSteps = 160;

// One path, named by a usual word or implied. In order: the entry if it has one, the path, the
// return if it has one, and the receiver or the allocation.
struct Step : PathOutline {
  Token token = 0;
  uint32_t operand = 0;  // a class, if `has_class`
  uint32_t length = 0;   // of a new array
  int32_t level = 0;     // of its frame, where the one that was on top at the start has 0
};

class StepReader {
 public:
  explicit StepReader(const FlowTables& tables) : tables_(tables) {}

  // Takes up to kMaxSegmentWords words, as far as they are usual, and gives their number. The
  // results last until the next call, and hold for any stack that suits their effect.
  size_t Read(std::span<const uint32_t> words, std::span<const Frame> stack);
  const StackEffect& effect() const { return effect_; }
  std::span<const Step> steps() const { return {steps_.data(), step_count_}; }

 private:
  using Place = StackEffect::Place;

  static constexpr size_t kLevels = kMaxSteps + kMaxSegmentWords + 3;

  template <bool kImplies>
  size_t ReadSteps(std::span<const uint32_t> words, std::span<const Frame> stack);

  const FlowTables& tables_;
  StackEffect effect_;
  size_t step_count_ = 0;
  std::array<Step, kMaxSteps> steps_;
  std::array<Place, kMaxSteps> resumed_;
  // These two are by level, from kMaxSteps + 1.
  std::array<Place, kLevels> frames_;
  std::array<Selector, kLevels> callees_{};
};

}  // namespace startrail
