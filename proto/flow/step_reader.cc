#include "proto/flow/step_reader.h"

#include <algorithm>

#include "proto/flow/words.h"

namespace startrail {

size_t StepReader::Read(std::span<const uint32_t> words, std::span<const Frame> stack) {
  words = words.first(std::min(words.size(), kMaxSegmentWords));
  return tables_.implies_paths() ? ReadSteps<true>(words, stack) : ReadSteps<false>(words, stack);
}

// Whether a word enters, returns or has operands is hard for a processor to predict, so the loop
// branches on none of that. It does on whether a path is implied.
template <bool kImplies>
size_t StepReader::ReadSteps(std::span<const uint32_t> words, std::span<const Frame> stack) {
  std::array<uint32_t, kMaxSegmentWords + 2> padded;  // NOLINT(*-member-init): filled as needed
  const size_t size = words.size();
  std::ranges::copy(words, padded.begin());
  padded[size] = padded[size + 1] = 0;

  const size_t tokens = tables_.size();
  if constexpr (kImplies) {
    // An implied path is a branch that is hard to predict, and would cut short the reading ahead.
    for (const uint32_t word : words) {
      const Token token = word < tokens ? word : 0;
      __builtin_prefetch(&tables_.Outline(token));
      __builtin_prefetch(&tables_.Links(token));
    }
  }
  Place* const frames = &frames_[kMaxSteps + 1];
  Selector* const callees = &callees_[kMaxSteps + 1];
  // The frame below all that are resumed so far has no method yet.
  const auto uncover = [&](ptrdiff_t level) {
    frames[level] = {};
    if constexpr (kImplies) {
      const Frame frame = std::ssize(stack) > -level ? stack.end()[level - 1] : Frame();
      frames[level].implied = frame.implied;
      callees[level] = tables_.Links(frame.implied != 0 ? frame.last : 0).callee;
    }
  };
  uncover(0);
  ptrdiff_t resumed = 0;
  ptrdiff_t level = 0;
  ptrdiff_t lowest = 1;
  Step* step = steps_.data();
  size_t at = 0;
  Token implied = 0;
  // Gives false if the path is unusual. Else `at` moves from its operands to the next word.
  const auto take = [&](Token token, size_t operands_at, auto has_word)
      __attribute__((always_inline)) {
    if (token >= tokens) return false;  // so is every word that does not say just "the path ran"
    const PathOutline path = tables_.Outline(token);
    const PathLinks links = kImplies ? tables_.Links(token) : PathLinks();
    const uint32_t* const operands = &padded[operands_at];
    // Counted from the words, so that reading the next need not wait for this one's outline.
    uint32_t has_first = operands[0] / kOperandBit;
    uint32_t has_second = has_first & operands[1] / kOperandBit;
    if (path.method == 0) return false;
    if (path.operand_words != has_first + has_second) {
      if (!kImplies || path.operand_words != 0) return false;
      has_first = has_second = 0;  // they belong to an implied path
    }
    if constexpr (kImplies) {
      const uint32_t awaited = has_word ? callees[level] : 0;
      const uint32_t entered = links.method & -uint32_t{path.enters};
      if (awaited * (awaited ^ entered) != 0 || step == steps_.end()) return false;
    }

    frames[level + 1] = {path.method, 0};
    Place& frame = frames[level + path.enters];
    if (frame.method != path.method) [[unlikely]] {
      if (frame.method != 0) return false;
      uncover(level - 1);
      // If it is not the callee that the frame below awaits, its return is the decoder's.
      if (kImplies && callees[level - 1] != 0 && callees[level - 1] != links.method)
        frames[level - 1].implied = UINT32_MAX;
      resumed_[resumed++] = {path.method, token, frame.implied};
    }
    lowest = std::min(lowest, level);
    level += path.enters;
    *step++ = {path, token, operands[0] & ~kOperandBit & -has_first,
               operands[1] & ~kOperandBit & -has_second, static_cast<int32_t>(level)};
    frame = {path.method, token, links.implied};
    if constexpr (kImplies) callees[level] = links.callee;
    level -= path.returns;
    if constexpr (kImplies) implied = frames[level].implied & -uint32_t{path.returns};
    at = operands_at + has_first + has_second;
    return true;
  };
  for (size_t word = 0; word < size && take(padded[word], word + 1, std::true_type()); word = at) {
    while (implied != 0) {
      // A word is taken with all that it implies, or not at all.
      if (!take(implied, at, std::false_type()))
        return ReadSteps<kImplies>(words.first(word), stack);
    }
  }

  step_count_ = step - steps_.data();
  effect_ = {
      std::span(resumed_).first(resumed),
      {frames + 1 - resumed, frames + 1 + level},
      lowest == -resumed,
      std::min(lowest, level) == -resumed ? frames[-resumed].implied : StackEffect::kUntouched};
  return at;
}

}  // namespace startrail
