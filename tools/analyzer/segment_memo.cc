#include "tools/analyzer/segment_memo.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "proto/checksum.h"

namespace startrail {
namespace {

// A summary costs about as much as counting the words this many times.
constexpr uint8_t kSightingsToSummarize = 4;
constexpr size_t kNumbers = size_t{1} << 16;
constexpr int kMaxLevels = 64;  // no segment is longer

size_t OperandWords(Operands operands) {
  if (operands == Operands::kNone) return 0;
  return operands == Operands::kArray || operands == Operands::kSwitchKey ? 2 : 1;
}

// Follows a stretch of flow on a stack that is not known. Its top frame has level 0.
class RelativeStack {
 public:
  // False if the path cannot continue the frame on top.
  bool Step(const Slot& slot) {
    Token& top = frames_[kMaxLevels + level_];
    if (top != 0) {
      if (!slot.Suits(top)) return false;
    } else if (static_cast<size_t>(-level_) == reads.size()) {
      reads.emplace_back(slot.first_frame_token, slot.frame_tokens);
    } else if (slot.enters == 0) {
      reads.back() = {slot.first_frame_token, slot.frame_tokens};
    }
    level_ += slot.enters;
    frames_[kMaxLevels + level_] = slot.token;
    lowest_written_ = std::min(lowest_written_, level_);
    level_ -= slot.leaves;
    return true;
  }

  int level() const { return level_; }
  int lowest_written() const { return std::min(lowest_written_, level_ + 1); }
  std::span<const Token> written() const {
    return std::span(frames_).subspan(kMaxLevels + lowest_written(), level_ + 1 - lowest_written());
  }

  // What the frames that were there have to be, from the top down.
  absl::InlinedVector<std::pair<Token, uint32_t>, kMaxLevels> reads;

 private:
  std::array<Token, 2 * kMaxLevels + 2> frames_{};
  int level_ = 0;
  int lowest_written_ = 1;
};

}  // namespace

struct SegmentMemo::Effects {
  RelativeStack stack;
  absl::InlinedVector<BranchEffect, kMaxLevels> branches;
  absl::InlinedVector<CallEffect, kMaxLevels> calls;
  ThreadProfile instructions;
};

void SegmentMemo::UseDictionary(uint64_t dictionary) {
  if (std::exchange(dictionary_, dictionary) != dictionary) by_number_.assign(kNumbers, nullptr);
}

SegmentMemo::Summary* SegmentMemo::Sight(FlowSegment segment, const uint32_t* words) {
  if (by_number_[segment.number] == nullptr) {
    if (summaries_.size() >= capacity_) Clear();
    // Dictionaries come and go, and mostly hold the same segments.
    const std::span<const uint32_t> content(words, segment.length);
    Summary*& same = by_checksum_[ChecksumOf(
        std::string_view(reinterpret_cast<const char*>(words), content.size_bytes()))];
    if (same == nullptr ||
        !std::ranges::equal(content, std::span(words_).subspan(same->first_word, same->length))) {
      same = &summaries_.emplace_back();
      same->first_word = words_.size();
      same->length = segment.length;
      words_.insert(words_.end(), content.begin(), content.end());
    }
    by_number_[segment.number] = same;
  }
  Summary& summary = *by_number_[segment.number];
  if (summary.sightings < kSightingsToSummarize && ++summary.sightings == kSightingsToSummarize) {
    Summarize(summary);
  }
  return summary.ready ? &summary : nullptr;
}

void SegmentMemo::Summarize(Summary& summary) {
  const uint32_t* const words = &words_[summary.first_word];
  summary.end = summary.length - 1;
  while (summary.begin < summary.end && IsOperand(words[summary.begin])) ++summary.begin;
  while (summary.begin < summary.end && IsOperand(words[summary.end])) --summary.end;
  Effects effects;
  if (summary.length > kMaxLevels || summary.begin == summary.end || !Walk(summary, effects))
    return;

  summary.app_instructions = effects.instructions.app_instructions;
  summary.lib_instructions = effects.instructions.lib_instructions;
  summary.first_branch = branches_.size();
  summary.branches = effects.branches.size();
  branches_.insert(branches_.end(), effects.branches.begin(), effects.branches.end());
  summary.first_call = calls_.size();
  summary.calls = effects.calls.size();
  calls_.insert(calls_.end(), effects.calls.begin(), effects.calls.end());

  const RelativeStack& stack = effects.stack;
  summary.first_frame = frames_.size();
  summary.frames_read = stack.reads.size();
  summary.frames_written = stack.written().size();
  summary.lowest_written = static_cast<int8_t>(stack.lowest_written());
  summary.last_level = static_cast<int8_t>(stack.level());
  for (const auto& [first, count] : stack.reads) frames_.insert(frames_.end(), {first, count});
  frames_.insert(frames_.end(), stack.written().begin(), stack.written().end());
  summary.ready = true;
}

bool SegmentMemo::Walk(const Summary& summary, Effects& effects) {
  const uint64_t runs = summary.runs;
  const uint32_t* word = &words_[summary.first_word + summary.begin];
  const uint32_t* const end = &words_[summary.first_word + summary.end];
  while (word < end) {
    Slot* const slot = tally_.FindSlot(*word++);
    if (slot == nullptr || !effects.stack.Step(*slot)) return false;
    std::array<uint32_t, 2> operands{};
    for (size_t i = 0; i < OperandWords(slot->operands); ++i) {
      if (!IsOperand(*word)) return false;
      operands[i] = *word++ & ~kOperandBit;
    }

    Slot::Totals& totals = tally_.TotalsOf(*slot);
    totals.runs += runs;
    (slot->library ? effects.instructions.lib_instructions
                   : effects.instructions.app_instructions) += slot->instructions;
    if (slot->enters != 0 && runs != 0) {
      const int64_t level = effects.stack.level() + slot->leaves;
      totals.entries += runs;
      totals.depth_sum += summary.depth_sum + runs * level;
      totals.deepest = std::max<uint64_t>(totals.deepest, summary.deepest + level);
    }
    tally_.exits_ += runs * slot->leaves;

    for (const auto& [group, step] : slot->steps) {
      AddBranches(*slot, *group, step.mask, step.taken, runs, effects);
    }
    if (slot->open) {
      const std::optional<bool> taken = tally_.OpenOutcome(*slot, *word);
      if (!taken) return false;
      const uint64_t bit = BranchGroup::BitOf(slot->open->number);
      AddBranches(*slot, *slot->open_group, bit, *taken ? bit : 0, runs, effects);
      totals.open_branches += runs;
      totals.open_branches_taken += *taken ? runs : 0;
    }
    if (slot->site == nullptr) continue;
    if (!slot->site->is_call) {
      if (runs != 0) tally_.sites_.AddObjects(*slot->site, operands[0], operands[1], runs);
    } else if (operands[0] != 0) {
      AddCall(*slot->site, ClassId{operands[0]}, runs, effects);
    }
  }
  return true;
}

void SegmentMemo::AddBranches(Slot& slot, BranchGroup& group, uint64_t mask, uint64_t taken,
                              uint64_t runs, Effects& effects) {
  auto* effect = std::ranges::find(effects.branches, &group, &BranchEffect::group);
  if (effect == effects.branches.end())
    effect = &effects.branches.emplace_back(BranchEffect{&group});
  slot.totals.branches_changed +=
      runs * std::popcount((effect->last ^ taken) & mask & effect->mask);
  effect->first |= taken & ~effect->mask;
  effect->last = (effect->last & ~mask) | taken;
  effect->mask |= mask;
}

void SegmentMemo::AddCall(SiteTally::State& site, ClassId class_id, uint64_t runs,
                          Effects& effects) {
  auto* effect = std::ranges::find(effects.calls, &site, &CallEffect::site);
  if (effect == effects.calls.end()) {
    effect = &effects.calls.emplace_back(CallEffect{&site, nullptr, class_id});
  }
  const ClassId latest = effect->last == nullptr ? effect->first : effect->last->to;
  if (class_id != latest) {
    effect->last = tally_.sites_.Find(site, latest, class_id);
    effect->last->changes += runs;
  }
  if (effect->last == nullptr) {
    ++effect->first_calls;
  } else {
    effect->last->calls += runs;
  }
}

bool SegmentMemo::Run(Summary& summary, Token* frames, size_t& depth) {
  Token* const top = frames + depth;
  const Token* frame = frames_.data() + summary.first_frame;
  // This stops at the latest at the 0 below the frames that may be touched, which suits nothing.
  for (int level = 0; level < summary.frames_read; ++level, frame += 2) {
    if (top[-level] - frame[0] >= frame[1]) return false;
  }
  if (summary.epoch != tally_.epoch_) Load(summary);
  for (int i = 0; i < summary.frames_written; ++i) top[summary.lowest_written + i] = frame[i];
  ++summary.runs;
  summary.depth_sum += depth;
  summary.deepest = std::max<uint32_t>(summary.deepest, depth);
  depth += summary.last_level;
  tally_.own_.app_instructions += summary.app_instructions;
  tally_.own_.lib_instructions += summary.lib_instructions;

  for (const BranchEffect& effect :
       std::span(branches_.data() + summary.first_branch, summary.branches)) {
    BranchGroup& group = *effect.group;
    const uint64_t before = group.taken;
    group.taken = (before & ~effect.mask) | effect.last;
    group.changed += std::popcount((before ^ effect.first) & effect.mask);
  }
  for (const CallEffect& effect : std::span(calls_.data() + summary.first_call, summary.calls)) {
    SiteTally::State& site = *effect.site;
    if (site.change == nullptr || site.change->to != effect.first || effect.last != nullptr) {
      tally_.See(site, effect.first);
    }
    site.change->calls += effect.first_calls;
    if (effect.last != nullptr) site.change = effect.last;
  }
  return true;
}

void SegmentMemo::Load(Summary& summary) {
  summary.epoch = tally_.epoch_;
  if (summary.runs == 0) unflushed_.push_back(&summary);
  for (const BranchEffect& effect :
       std::span(branches_).subspan(summary.first_branch, summary.branches)) {
    tally_.Load(*effect.group, effect.mask, effect.first);
  }
  for (const CallEffect& effect : std::span(calls_).subspan(summary.first_call, summary.calls)) {
    tally_.sites_.Load(*effect.site, tally_.thread_->receivers);
  }
}

void SegmentMemo::Flush() {
  for (Summary* summary : unflushed_) {
    Effects effects;
    Walk(*summary, effects);
    summary->epoch = summary->runs = summary->depth_sum = summary->deepest = 0;
  }
  unflushed_.clear();
}

void SegmentMemo::Clear() {
  Flush();
  std::ranges::fill(by_number_, nullptr);
  by_checksum_.clear();
  summaries_.clear();
  words_.clear();
  branches_.clear();
  calls_.clear();
  frames_.clear();
}

}  // namespace startrail
