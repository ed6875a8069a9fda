#include "tools/analyzer/word_counter.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// The stack has room for a block of entries, so that the loop need not check.
constexpr size_t kBlockWords = 4096;
// A slot's 32-bit counters hold this many runs of 64 branches each, and a block more.
constexpr uint64_t kMaxCountedWords = uint64_t{1} << 25;
constexpr size_t kLookAhead = 2;

bool IsOperand(uint32_t word) { return (word & kOperandBit) != 0; }

bool Suits(const Slot& slot, Token frame) {
  return frame - slot.first_frame_token < slot.frame_tokens;
}

}  // namespace

size_t WordCounter::Count(FlowDecoder& decoder, std::span<const uint32_t> words) {
  const std::vector<Frame>& stack = decoder.stack();
  ThreadHistory& thread = *tally_.thread_;
  // The next word of a frame that was only reached may repeat a prefix.
  size_t base = stack.size();
  while (base > 0 && !stack[base - 1].reached) --base;
  if (base == stack.size() || decoder.state().awaiting_operands != 0 || thread.open_branch != 0 ||
      thread.unwinding || words.size() <= kLookAhead) {
    return 0;
  }

  tally_.by_token_.resize(tables_.size(), &tally_.unseen_);
  const auto make_room = [&](size_t depth) {
    frames_.resize(std::max(frames_.size(), depth + kBlockWords + 1));
  };
  size_t depth = stack.size();
  make_room(depth);
  frames_[base] = 0;
  for (size_t i = base; i < depth; ++i) frames_[i + 1] = stack[i].last;

  const uint32_t* word = words.data();
  const uint32_t* const end = word + words.size() - kLookAhead;
  while (word < end && depth + kBlockWords < FlowDecoder::kMaxDepth) {
    if ((tally_.counted_words_ += kBlockWords) > kMaxCountedWords) {
      tally_.Release();
      tally_.Follow(thread);
    }
    make_room(depth);
    const uint32_t* const block_end = word + std::min<size_t>(end - word, kBlockWords);
    word = CountBlock(word, block_end, depth);
    if (word < block_end) break;
  }

  FlowDecoder::State state;
  state.stack.reserve(depth);
  state.stack.assign(stack.begin(), stack.begin() + static_cast<ptrdiff_t>(base));
  for (const Token last : std::span(frames_).subspan(base + 1, depth - base)) {
    state.stack.push_back({tables_[last].method, last, false});
  }
  decoder.Restore(std::move(state));
  return word - words.data();
}

const uint32_t* WordCounter::CountBlock(const uint32_t* word, const uint32_t* end, size_t& depth) {
  Slot* const* const slots = tally_.by_token_.data();
  const size_t tokens = tally_.by_token_.size();
  Token* const frames = frames_.data();
  size_t top = depth;
  while (word < end) {
    const Token token = word[0];
    const uint32_t next = word[1];
    if (token >= tokens) break;  // so is every word that is not a kPath
    Slot* slot = slots[token];
    if ((next & slot->next_mask) != slot->next_bits) [[unlikely]] {
      slot = Prepare(word, frames[top]);
      if (slot == nullptr) break;
      if (slot->operands == Operands::kArray) ++word;
    } else if (!Suits(*slot, frames[top])) [[unlikely]] {
      break;
    }
    word += 1 + next / kOperandBit;
    top += slot->enters;
    frames[top] = token;
    if (top > slot->deepest) [[unlikely]] {
      slot->deepest = top;
    }
    slot->depth_sum += top;
    top -= slot->leaves;
    ++slot->runs;
    slot->branches_changed += slot->step.Apply();
  }
  depth = top;
  return word;
}

Slot* WordCounter::Prepare(const uint32_t* word, Token frame) {
  const Token token = word[0];
  const uint32_t next = word[1];
  if (tally_.by_token_[token] == &tally_.unseen_ && tables_.Find(token) == nullptr) return nullptr;
  Slot& slot = tally_.SlotOf(token);
  if (!Suits(slot, frame) || IsOperand(next) != (slot.operands != Operands::kNone)) return nullptr;

  const uint32_t operand = next & ~kOperandBit;
  if (slot.open) {
    if (slot.operands != Operands::kNone || !PrepareOpenBranch(slot, next)) return nullptr;
    slot.next_mask = Slot::kAny;
  } else if (slot.operands == Operands::kCallReceiver || slot.operands == Operands::kInstance) {
    if (operand == 0) return nullptr;
    tally_.See(*tally_.Armed(slot).site, ClassId{operand});
    slot.credited_runs = slot.runs;
    slot.site->expecting = &slot;
    slot.next_mask = Slot::kAny;
  } else if (slot.operands == Operands::kArray) {
    if (!IsOperand(word[2])) return nullptr;
    tally_.sites_.AddArray(*tally_.Armed(slot).site, operand, word[2] & ~kOperandBit);
  } else if (slot.operands == Operands::kSwitchKey) {
    return nullptr;
  } else {
    tally_.Armed(slot).next_mask = kOperandBit;
  }
  if (slot.operands != Operands::kArray) slot.next_bits = next & slot.next_mask;

  if (slot.steps.size() > 1) {
    for (const auto& [group, step] : std::span(slot.steps).subspan(1)) {
      slot.totals.branches_changed += step.Apply();
    }
    slot.next_mask = 0;
    slot.next_bits = Slot::kAny;
  }
  return &slot;
}

bool WordCounter::PrepareOpenBranch(Slot& slot, uint32_t next) {
  if (next >= tally_.by_token_.size() ||
      (tally_.by_token_[next] == &tally_.unseen_ && tables_.Find(next) == nullptr)) {
    return false;
  }
  const Slot& following = tally_.SlotOf(next);
  const std::optional<bool> taken = slot.open->TakenTo(following.first_instruction);
  if (!taken || following.method != slot.method || following.enters + slot.leaves != 0)
    return false;
  Tally::Credit(tally_.Armed(slot));
  Tally::SetOpenBranch(slot, *taken);
  return true;
}

}  // namespace startrail
