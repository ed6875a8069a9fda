#include "tools/analyzer/counting/word_counter.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// The stack has room for a block of entries, so that the loop need not check.
constexpr size_t kBlockWords = 4096;
// A slot's 32-bit counters hold this many runs of 64 branches each, and a block more.
constexpr uint64_t kMaxCountedWords = uint64_t{1} << 25;
constexpr size_t kLookAhead = 2;

// Segments whose summaries are on their way to the cache.
constexpr ptrdiff_t kNear = 3;
constexpr ptrdiff_t kFar = 7;

}  // namespace

void WordCounter::StartChunk(const Chunk& chunk) {
  segments_ = chunk.segments;
  segment_start_ = chunk.words.data();
  if (!segments_.empty()) memo_.StartChunk(chunk);
}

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

  tally_.by_token_.GrowTo(tables_.size());
  const auto make_room = [&](size_t depth) {
    if (frames_.size() <= depth + kBlockWords) frames_.resize(depth + 2 * kBlockWords);
  };
  size_t depth = stack.size();
  make_room(depth);
  frames_[base] = 0;
  for (size_t i = base; i < depth; ++i) frames_[i + 1] = stack[i].last;

  const uint32_t* word = words.data();
  const uint32_t* const end = word + words.size() - kLookAhead;
  while (word < end && depth + kBlockWords < FlowDecoder::kMaxDepth) {
    if (tally_.counted_words_ > kMaxCountedWords) {
      tally_.Release();
      tally_.Follow(thread);
    }
    make_room(depth);
    const uint32_t* block_end = word + std::min<size_t>(end - word, kBlockWords);
    // A segment may start with the operands of the token before it.
    while (!segments_.empty() && word - segment_start_ > static_cast<ptrdiff_t>(kLookAhead)) {
      NextSegment();
    }
    if (!segments_.empty() && segment_start_ <= word) {
      const uint32_t* const start = segment_start_;
      const FlowSegment segment = NextSegment();
      SegmentMemo::Summary* summary = memo_.Find(segment, start);
      if (summary != nullptr && word == start + summary->begin && start + summary->end <= end &&
          memo_.Run(*summary, frames_.data(), depth)) {
        word = start + summary->end;
      }
    }
    if (!segments_.empty()) block_end = std::min(block_end, segment_start_);
    if (word >= block_end) continue;
    tally_.counted_words_ += block_end - word;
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

FlowSegment WordCounter::NextSegment() {
  const FlowSegment segment = segments_.front();
  segments_ = segments_.subspan(1);
  segment_start_ += segment.length;
  if (std::ssize(segments_) > kFar) {
    memo_.PrefetchFar(segments_[kFar]);
    memo_.PrefetchNear(segments_[kNear]);
  }
  return segment;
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
    if (slot == nullptr || (next & slot->next_mask) != slot->next_bits) [[unlikely]] {
      slot = Prepare(word, frames[top]);
      if (slot == nullptr) break;
      if (slot->operands == Operands::kArray) ++word;
    } else if (!slot->Suits(frames[top])) [[unlikely]] {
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
  Slot* const found = tally_.FindSlot(token);
  if (found == nullptr) return nullptr;
  Slot& slot = *found;
  if (!slot.Suits(frame) || IsOperand(next) != (slot.operands != Operands::kNone)) return nullptr;

  const uint32_t operand = next & ~kOperandBit;
  if (slot.open) {
    const std::optional<bool> taken = tally_.OpenOutcome(slot, next);
    if (!taken) return nullptr;
    Tally::Credit(tally_.Armed(slot));
    Tally::SetOpenBranch(slot, *taken);
    slot.next_mask = Slot::kAny;
  } else if (slot.operands == Operands::kCallReceiver || slot.operands == Operands::kInstance) {
    if (operand == 0) return nullptr;
    tally_.Expect(slot, operand);
    slot.next_mask = Slot::kAny;
  } else if (slot.operands == Operands::kArray) {
    if (!IsOperand(word[2])) return nullptr;
    tally_.sites_.AddObjects(*tally_.Armed(slot).site, operand, word[2] & ~kOperandBit, 1);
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

}  // namespace startrail
