#include "proto/flow/step_reader.h"

#include <algorithm>

#include "proto/flow/words.h"

namespace startrail {

// Whether a word enters, returns or has operands is hard for a processor to predict, so the loop
// branches on none of that.
size_t StepReader::Read(std::span<const uint32_t> words) {
  std::array<uint32_t, kMaxSegmentWords + 2> padded;  // NOLINT(*-member-init): filled as needed
  const size_t size = std::min(words.size(), kMaxSegmentWords);
  std::copy_n(words.begin(), size, padded.begin());
  padded[size] = padded[size + 1] = 0;

  const size_t tokens = tables_.size();
  // The frame below all that are resumed so far has no method yet.
  Place* const frames = &frames_[kMaxSegmentWords + 1];
  frames[0] = {};
  ptrdiff_t resumed = 0;
  ptrdiff_t level = 0;
  ptrdiff_t lowest = 1;
  Step* step = steps_.data();
  size_t at = 0;
  while (at < size) {
    const Token token = padded[at];
    if (token >= tokens) break;  // so is every word that does not say just "the path ran"
    const PathOutline path = tables_.Outline(token);
    const uint32_t has_first = padded[at + 1] / kOperandBit;
    const uint32_t has_second = has_first & padded[at + 2] / kOperandBit;
    if (path.method == 0 || path.operand_words != has_first + has_second) break;

    frames[level + 1] = {path.method, 0};
    Place& frame = frames[level + path.enters];
    if (frame.method != path.method) [[unlikely]] {
      if (frame.method != 0) break;
      resumed_[resumed++] = {path.method, token};
      frames[level - 1] = {};
    }
    lowest = std::min(lowest, level);
    level += path.enters;
    *step++ = {path, token, padded[at + 1] & ~kOperandBit & -has_first,
               padded[at + 2] & ~kOperandBit & -has_second, static_cast<int32_t>(level)};
    frame = {path.method, token};
    level -= path.returns;
    at += 1 + has_first + has_second;
  }
  step_count_ = step - steps_.data();
  effect_ = {std::span(resumed_).first(resumed),
             {frames + 1 - resumed, frames + 1 + level},
             lowest == -resumed};
  return at;
}

}  // namespace startrail
