#include "tools/analyzer/counting/branch_counter.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/container/inlined_vector.h"

namespace startrail {

inline void BranchCounter::AddToTotals(const Outcomes& outcomes, uint64_t runs) {
  Totals& totals = totals_[outcomes.group];
  if (!totals.used) [[unlikely]] {
    totals.used = true;
    used_.push_back(outcomes.group);
  }
  totals.branches += runs * std::popcount(outcomes.mask);
  totals.taken += runs * std::popcount(outcomes.taken);
}

inline void BranchCounter::Update(uint32_t number, uint32_t mask, uint32_t first, uint32_t last) {
  Group& group = groups_[number];
  LastTime& before = last_.Of(group.last, number);
  const uint32_t changed = (before.taken ^ first) & mask & before.known;
  before = {(before.taken & ~mask) | last, before.known | mask};
  group.changed += std::popcount(changed);
  if (((changed | (first ^ last)) & ~group.varied) != 0) [[unlikely]] {
    group.varied |= changed | (first ^ last);
    last_.NextEpoch();
  }
}

inline void BranchCounter::Add(const Outcomes& outcomes) {
  Update(outcomes.group, outcomes.mask, outcomes.taken, outcomes.taken);
  AddToTotals(outcomes, 1);
}

template <typename Function>
inline void BranchCounter::Close(const PathEnds& before, const PathEnds& next, Function add) {
  if (!before.is_open || before.first_group != next.first_group) return;
  const std::optional<bool> taken = before.open.TakenTo(next.first_instruction);
  const uint32_t bit = 1U << before.open.number % kGroupSize;
  if (taken) add({before.first_group + before.open.number / kGroupSize, bit, *taken ? bit : 0});
}

template <typename Function>
inline void BranchCounter::Follow(const PathEntry& path, PathEnds& before, Function add) {
  if (!path.ends.has_instructions) return;
  Close(before, path.ends, add);
  add(path.outcomes);
  for (uint32_t next = path.outcomes.next; next != 0; next = more_outcomes_[next].next) {
    add(more_outcomes_[next]);
  }
  before = path.ends;
}

inline void BranchCounter::Step(const CountEvent& step) {
  Follow(EntryOf(step.id), latest_, [this](const Outcomes& outcomes) { Add(outcomes); });
}

void BranchCounter::Summarize(Steps steps, BranchSummary& summary) {
  const auto add = [&](const Outcomes& outcomes) {
    if (outcomes.mask == 0) return;
    auto effect = std::ranges::find(effects_.begin() + summary.first_effect, effects_.end(),
                                    outcomes.group, &GroupEffect::group);
    if (effect == effects_.end()) effect = effects_.insert(effect, {outcomes.group});
    effect->first |= outcomes.taken & ~effect->mask;
    effect->last = (effect->last & ~outcomes.mask) | outcomes.taken;
    effect->mask |= outcomes.mask;
  };
  for (const CountEvent& step : steps) {
    const PathEntry& path = EntryOf(step.id);
    if (!summary.first.has_instructions) summary.first = path.ends;
    Follow(path, summary.last, add);
  }
}

inline void BranchCounter::Run(BranchSummary& summary, uint32_t /*depth*/) {
  if (!summary.first.has_instructions) return;
  Close(std::exchange(latest_, summary.last), summary.first,
        [this](const Outcomes& outcomes) { Add(outcomes); });
  const std::span<GroupEffect> effects = EffectsOf(summary);
  if (summary.epoch == last_.epoch()) {
    Group* const groups = groups_.data();
    for (const auto [number, mask, first, last] : effects.first(summary.varying)) {
      uint32_t& taken = groups[number].last.value.taken;
      groups[number].changed += std::popcount((taken ^ first) & mask);
      taken = (taken & ~mask) | last;
    }
    return;
  }
  for (const auto [number, mask, first, last] : effects) Update(number, mask, first, last);
  const auto steady = std::partition(
      effects.begin(), effects.end(),
      [&](const GroupEffect& effect) { return (groups_[effect.group].varied & effect.mask) != 0; });
  summary.varying = steady - effects.begin();
  summary.epoch = last_.epoch();
}

void BranchCounter::Flush(Steps steps, const BranchSummary& summary) {
  absl::InlinedVector<Outcomes, kMaxSteps> latest;  // within the segment, for each group
  const auto add = [&](const Outcomes& outcomes) {
    if (outcomes.mask == 0) return;
    AddToTotals(outcomes, summary.runs);
    auto* before = std::ranges::find(latest, outcomes.group, &Outcomes::group);
    if (before == latest.end()) before = &latest.emplace_back(Outcomes{outcomes.group});
    groups_[outcomes.group].changed +=
        summary.runs *
        std::popcount((before->taken ^ outcomes.taken) & outcomes.mask & before->mask);
    before->taken = (before->taken & ~outcomes.mask) | outcomes.taken;
    before->mask |= outcomes.mask;
  };
  PathEnds ends;
  for (const CountEvent& step : steps) Follow(paths_[step.id], ends, add);
}

void BranchCounter::Other(const CountEvent& event) {
  if (event.kind == CountEvent::kPartialPath) {
    Follow(PartialEntryOf(event.id, event.value), latest_,
           [this](const Outcomes& outcomes) { Add(outcomes); });
  } else if (event.kind == CountEvent::kThread) {
    if (latest_.is_open) open_elsewhere_[last_.thread()] = latest_;
    const auto own = open_elsewhere_.extract(event.value);
    latest_ = own ? own.mapped() : PathEnds();
    last_.Switch(event.value);
  } else {
    open_elsewhere_.erase(event.value);
    if (event.value == last_.thread()) latest_ = {};
    if (event.kind == CountEvent::kThreadEnd) last_.End(event.value);
  }
}

void BranchCounter::Count(const EventBatch& batch) {
  paths_.GrowTo(batch.tokens);
  EventCounter::Count(batch.paths.events());
}

void BranchCounter::Count(const PathCount& runs) {
  PathEnds none;
  Follow(runs.skip == 0 ? EntryOf(runs.token) : PartialEntryOf(runs.token, runs.skip), none,
         [&](const Outcomes& outcomes) { AddToTotals(outcomes, runs.count); });
}

const BranchCounter::PathEntry& BranchCounter::PartialEntryOf(Token token, uint32_t skip) {
  const auto [path, added] = partial_paths_.try_emplace({token, skip});
  if (added) path->second = Read(token, skip);
  return path->second;
}

BranchCounter::PathEntry BranchCounter::Read(Token token, uint32_t skip) {
  const auto lock = program_.Lock();
  const Path& path = program_.tables()[token];
  if (path.instructions <= skip) return {{.group = UINT32_MAX}, {}};
  const size_t groups = 1 + reader_.BranchesIn(path) / kGroupSize;
  uint32_t& first_group = first_groups_[{path.method, groups}];
  if (first_group == 0) first_group = AddGroups(path.method, groups);

  const PathBranches branches = reader_.Read(token, skip);
  PathEntry entry{{first_group},
                  {first_group, branches.first_instruction, branches.open.value_or(OpenBranch()),
                   branches.open.has_value(), true}};
  Outcomes& outcomes = entry.outcomes;
  for (const auto [number, taken] : branches.outcomes) {
    const uint32_t group = first_group + number / kGroupSize;
    const uint32_t bit = 1U << number % kGroupSize;
    if (outcomes.mask != 0 && outcomes.group != group) {
      more_outcomes_.push_back(outcomes);
      outcomes = {.next = static_cast<uint32_t>(more_outcomes_.size() - 1)};
    }
    outcomes = {group, outcomes.mask | bit, outcomes.taken | (taken ? bit : 0), outcomes.next};
  }
  return entry;
}

uint32_t BranchCounter::AddGroups(MethodId method, size_t count) {
  std::vector<uint32_t>& free = free_groups_[count];
  if (free.empty()) {
    free.push_back(groups_.size());
    groups_.resize(groups_.size() + count);
    totals_.resize(groups_.size());
  }
  const uint32_t first = free.back();
  free.pop_back();
  std::fill_n(&groups_[first], count, Group());
  std::fill_n(&totals_[first], count, Totals{method});
  return first;
}

void BranchCounter::Forget(const absl::flat_hash_set<MethodId>& methods) {
  paths_ = {};
  partial_paths_.clear();
  more_outcomes_.resize(1);
  reader_.ForgetTokens();
  absl::flat_hash_set<uint32_t> freed;
  absl::erase_if(first_groups_, [&](const auto& entry) {
    const auto [method, count] = entry.first;
    if (!methods.contains(method)) return false;
    free_groups_[count].push_back(entry.second);
    for (uint32_t i = 0; i < count; ++i) freed.insert(entry.second + i);
    return true;
  });
  last_.Forget(freed);
  if (freed.contains(latest_.first_group)) latest_ = {};
  absl::erase_if(open_elsewhere_,
                 [&](const auto& entry) { return freed.contains(entry.second.first_group); });
}

void BranchCounter::Take(Profile& profile) {
  FlushSegments();
  for (const uint32_t number : std::exchange(used_, {})) {
    Totals& totals = totals_[number];
    totals.used = false;
    if (totals.branches == 0) continue;
    MethodProfile& method = profile.methods[totals.method];
    method.branches += std::exchange(totals.branches, 0);
    method.branches_taken += std::exchange(totals.taken, 0);
    method.branches_changed += std::exchange(groups_[number].changed, 0);
  }
}

}  // namespace startrail
