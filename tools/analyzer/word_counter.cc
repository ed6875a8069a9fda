#include "tools/analyzer/word_counter.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// Few enough that a block's words are still cached when its operands are counted.
constexpr size_t kBlockWords = 2048;

uint64_t PackFrame(Token table, Token last) { return uint64_t{last} << 32 | table; }
Token TableOf(uint64_t frame) { return static_cast<Token>(frame); }
Token LastOf(uint64_t frame) { return frame >> 32; }

uint8_t OperandWords(Operands operands) {
  if (operands == Operands::kNone) return 0;
  return operands == Operands::kArray || operands == Operands::kSwitchKey ? 2 : 1;
}

}  // namespace

size_t WordCounter::Count(FlowDecoder& decoder, std::span<const uint32_t> words) {
  const std::vector<Frame>& stack = decoder.stack();
  // The next word of a frame that was only reached may repeat a prefix.
  size_t base = stack.size();
  while (base > 0 && !stack[base - 1].reached) --base;
  if (base == stack.size() || decoder.state().awaiting_operands != 0) return 0;

  slots_.resize(tables_.size());
  with_operands_.resize(kBlockWords + 2);
  Cursor cursor;
  const auto make_room = [&](size_t frames) { frames_.resize(std::max(frames_.size(), frames)); };
  make_room(stack.size() - base + 1);
  for (const Frame& frame : std::span(stack).subspan(base)) {
    frames_[++cursor.top] = PackFrame(tables_[frame.last].first_token, frame.last);
  }
  while (cursor.word < words.size() && base + cursor.top + kBlockWords < FlowDecoder::kMaxDepth) {
    const size_t end = std::min(words.size(), cursor.word + kBlockWords);
    make_room(cursor.top + kBlockWords + 1);
    CountPaths(words.data(), end, cursor);
    CountOperands(words.data(), cursor);
    if (cursor.word < end && !Prepare(words[cursor.word])) break;
  }

  FlowDecoder::State state;
  state.stack.reserve(base + cursor.top);
  state.stack.assign(stack.begin(), stack.begin() + static_cast<ptrdiff_t>(base));
  for (const uint64_t frame : std::span(frames_).subspan(1, cursor.top)) {
    state.stack.push_back({tables_[LastOf(frame)].method, LastOf(frame), false});
  }
  if (cursor.awaited != 0) {
    state.awaiting_operands = cursor.token;
    const uint32_t last_word = words[cursor.word - 1];
    state.first_operand = (last_word & kOperandBit) != 0 ? last_word : 0;
  }
  decoder.Restore(std::move(state));
  return cursor.word;
}

void WordCounter::CountPaths(const uint32_t* words, size_t end, Cursor& cursor) {
  Slot* const slots = slots_.data();
  const size_t slot_count = slots_.size();
  uint64_t* const frames = frames_.data();
  uint32_t* const with_operands = with_operands_.data();
  auto [index, top, noted, awaited, token] = cursor;
  for (; index < end && top != 0; ++index) {
    const uint32_t word = words[index];
    // An operand repeats the token before it, with all that token's effects masked out.
    const auto operand_mask = static_cast<uint32_t>(static_cast<int32_t>(word) >> 31);
    const uint32_t next = (word & ~operand_mask) | (token & operand_mask);
    if (next >= slot_count) break;  // so is every word that is not a kPath
    Slot& slot = slots[next];
    const uint32_t enters = slot.enters & ~operand_mask;
    const uint32_t wrong_frame = (TableOf(frames[top]) ^ slot.table) & (enters - 1);
    const uint32_t wrong_turn = (awaited != 0 ? UINT32_MAX : 0) ^ operand_mask;
    if ((wrong_frame | wrong_turn) != 0) break;

    token = next;
    top += enters;
    frames[top] = PackFrame(slot.table, token);
    top -= slot.leaves;
    slot.count += operand_mask + 1;
    const uint32_t operand_words = slot.operand_words & ~operand_mask;
    awaited += operand_words + operand_mask;
    with_operands[noted] = index;
    noted += (operand_words + 1) / 2;
  }
  cursor = {index, top, noted, awaited, token};
}

void WordCounter::CountOperands(const uint32_t* words, Cursor& cursor) {
  const size_t complete = cursor.noted - (cursor.awaited != 0 ? 1 : 0);
  for (const uint32_t index : std::span(with_operands_).first(complete)) {
    const Token token = words[index];
    const uint32_t length = slots_[token].operand_words == 2 ? words[index + 2] & ~kOperandBit : 0;
    tally_.Operand(token, ClassId{words[index + 1] & ~kOperandBit}, length);
  }
  with_operands_[0] = with_operands_[complete];
  cursor.noted -= complete;
}

bool WordCounter::Prepare(uint32_t word) {
  const Path* path = tables_.Find(word);
  if (path == nullptr || slots_[word].table != 0) return false;
  const bool leaves = (path->flags & FlowNode::kLeaves) != 0;
  if (leaves && path->operands != Operands::kNone) return false;
  slots_[word] = {0, path->first_token,
                  static_cast<uint8_t>((path->flags & FlowNode::kEnters) != 0),
                  static_cast<uint8_t>(leaves), OperandWords(path->operands)};
  return true;
}

void WordCounter::Flush() {
  for (Token token = 1; token < slots_.size(); ++token) {
    if (slots_[token].count != 0) tally_.AddPaths(token, std::exchange(slots_[token].count, 0));
  }
}

}  // namespace startrail
