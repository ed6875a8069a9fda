#include "tools/analyzer/counting/segment_memo.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "base/checksum.h"

namespace startrail {
namespace {

// A summary costs about as much as counting the words this many times.
constexpr uint8_t kSightingsToSummarize = 4;
constexpr size_t kNumbers = size_t{1} << 16;
constexpr int kMaxLevels = 64;  // no segment is longer
// Updates are made anew as more comes to vary, and the old ones stay until all is forgotten.
constexpr size_t kMaxUpdatesForEachSummary = 32;
constexpr uint64_t kMaxUnflushedSegments = uint64_t{1} << 31;  // as runs have 32 bits
constexpr uint64_t kNotLoaded = UINT64_MAX;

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

void SegmentMemo::StartChunk(const Chunk& chunk) {
  if (std::exchange(dictionary_, chunk.dictionary) != chunk.dictionary) {
    by_number_.assign(kNumbers, nullptr);
  }
  if (branch_updates_.size() + call_updates_.size() > capacity_ * kMaxUpdatesForEachSummary)
    Clear();
  if (unflushed_segments_ > kMaxUnflushedSegments) Flush();
  unflushed_segments_ += chunk.segments.size();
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
  const Slot* const last = tally_.FindSlot(words[summary.end]);
  if (last != nullptr && !last->open &&
      summary.end + 1 + OperandWords(last->operands) == summary.length) {
    summary.end = summary.length;
  }
  Effects effects;
  if (summary.length > kMaxLevels || summary.begin == summary.end || !Walk(summary, effects))
    return;

  summary.app_instructions = effects.instructions.app_instructions;
  summary.lib_instructions = effects.instructions.lib_instructions;
  summary.details = details_.size();
  details_.push_back(
      {static_cast<uint32_t>(branches_.size()), static_cast<uint32_t>(effects.branches.size()),
       static_cast<uint32_t>(calls_.size()), static_cast<uint32_t>(effects.calls.size())});
  for (const BranchEffect& effect : effects.branches) {
    branches_.push_back(effect);
    const uint64_t steady = effect.mask & ~effect.group->varies;
    if (steady != 0) effect.group->watchers.Add(summary.epoch, steady);
  }
  for (const CallEffect& effect : effects.calls) {
    calls_.push_back(effect);
    if (!effect.site->varies) effect.site->watchers.Add(summary.epoch);
  }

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
  const uint32_t* word = words_.data() + summary.first_word + summary.begin;
  const uint32_t* const end = words_.data() + summary.first_word + summary.end;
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
      AddCall(*slot->site, operands[0], runs, effects);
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

void SegmentMemo::AddCall(SiteTally::State& site, ClassOperand type, uint64_t runs,
                          Effects& effects) {
  auto* effect = std::ranges::find(effects.calls, &site, &CallEffect::site);
  if (effect == effects.calls.end()) {
    effect = &effects.calls.emplace_back(CallEffect{&site, type, type});
  }
  const ClassOperand before = std::exchange(effect->last, type);
  if (runs != 0) tally_.sites_.AddCalls(site, {before, type, runs}, before != type ? runs : 0);
}

bool SegmentMemo::Run(Summary& summary, Token* frames, size_t& depth) {
  Token* const top = frames + depth;
  const Token* frame = frames_.data() + summary.first_frame;
  // This stops at the latest at the 0 below the frames that may be touched, which suits nothing.
  for (int level = 0; level < summary.frames_read; ++level, frame += 2) {
    if (top[-level] - frame[0] >= frame[1]) return false;
  }
  if (summary.epoch != tally_.epoch_) Load(summary);
  if (!tally_.expected_varying_.empty()) tally_.ExpectNothingThatVaries();
  for (int i = 0; i < summary.frames_written; ++i) top[summary.lowest_written + i] = frame[i];
  const uint32_t run = summary.runs++;
  summary.depth_sum += depth;
  summary.deepest = std::max<uint32_t>(summary.deepest, depth);
  depth += summary.last_level;
  tally_.own_.app_instructions += summary.app_instructions;
  tally_.own_.lib_instructions += summary.lib_instructions;

  for (const BranchUpdate& update :
       std::span(branch_updates_.data() + summary.first_branch, summary.branches)) {
    BranchGroup& group = *update.group;
    const uint64_t before = group.taken >> update.shift;
    group.taken ^= ((before ^ update.last) & update.mask) << update.shift;
    group.changed += std::popcount((before ^ update.first) & update.mask);
  }
  for (CallUpdate& update : CallUpdatesOf(summary)) {
    const ClassOperand before = std::exchange(update.site->latest, update.last);
    if (before == update.before) continue;
    Settle(update, run);
    update.before = before;
  }
  return true;
}

void SegmentMemo::Settle(CallUpdate& update, uint32_t run) {
  const uint32_t runs = run - std::exchange(update.since_run, run);
  if (runs != 0 && update.before != update.first) {
    tally_.sites_.AddCalls(*update.site, {update.before, update.first}, runs);
  }
}

// The summary runs next, so what never varied can take its one value now.
void SegmentMemo::Load(Summary& summary) {
  if (summary.runs == 0) unflushed_.push_back(&summary);
  for (const BranchEffect& effect : BranchesOf(summary)) {
    tally_.Load(*effect.group, effect.mask, effect.first);
    effect.group->Vary(effect.first ^ effect.last);
  }
  for (const CallEffect& effect : CallsOf(summary)) {
    tally_.sites_.Load(*effect.site, tally_.thread_->receivers);
    if (effect.site->varies) continue;
    tally_.See(*effect.site, effect.first);
    if (effect.last != effect.first) effect.site->Vary();
  }
  if (summary.epoch == Watchers::kStale) MakeUpdates(summary);
  summary.epoch = tally_.epoch_;
}

void SegmentMemo::MakeUpdates(Summary& summary) {
  for (CallUpdate& update : CallUpdatesOf(summary)) Settle(update, summary.runs);
  summary.first_call = call_updates_.size();
  for (const CallEffect& effect : CallsOf(summary)) {
    if (effect.site->varies) call_updates_.push_back({effect, effect.first, summary.runs});
  }
  summary.calls = call_updates_.size() - summary.first_call;

  summary.first_branch = branch_updates_.size();
  for (const BranchEffect& effect : BranchesOf(summary)) {
    for (uint64_t left = effect.mask & effect.group->varies; left != 0;) {
      const uint16_t shift = std::countr_zero(left);
      const auto cut = [&](uint64_t bits) { return static_cast<uint16_t>(bits >> shift); };
      branch_updates_.push_back(
          {effect.group, shift, cut(left), cut(effect.first), cut(effect.last)});
      left &= ~(uint64_t{UINT16_MAX} << shift);
    }
  }
  summary.branches = branch_updates_.size() - summary.first_branch;
}

void SegmentMemo::Flush() {
  for (Summary* summary : unflushed_) {
    Effects effects;
    Walk(*summary, effects);
    for (CallUpdate& update : CallUpdatesOf(*summary)) {
      Settle(update, summary->runs);
      update.since_run = 0;
    }
    summary->depth_sum = summary->deepest = summary->runs = 0;
    if (summary->epoch != Watchers::kStale) summary->epoch = kNotLoaded;
  }
  unflushed_.clear();
  unflushed_segments_ = 0;
}

void SegmentMemo::Clear() {
  Flush();
  for (const BranchEffect& effect : branches_) effect.group->watchers = {};
  for (const CallEffect& effect : calls_) effect.site->watchers = {};
  std::ranges::fill(by_number_, nullptr);
  by_checksum_.clear();
  summaries_.clear();
  words_.clear();
  branches_.clear();
  calls_.clear();
  details_.clear();
  branch_updates_.clear();
  call_updates_.clear();
  frames_.clear();
}

}  // namespace startrail
