#include "tools/analyzer/counting/branch_counter.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace startrail {

inline BranchCounter::Group& BranchCounter::Use(uint32_t number) {
  Group& group = groups_[number];
  if (!group.used) [[unlikely]] {
    group.used = true;
    used_.push_back(number);
  }
  return group;
}

inline BranchCounter::Group& BranchCounter::Update(uint32_t number, uint32_t mask, uint32_t first,
                                                   uint32_t last) {
  Group& group = Use(number);
  LastTime& before = last_.Of(group.last, number);
  const uint32_t changed = (before.taken ^ first) & mask & before.known;
  before = {(before.taken & ~mask) | last, before.known | mask};
  group.changed += std::popcount(changed);
  if (((changed | (first ^ last)) & ~group.varied) != 0) [[unlikely]] {
    group.varied |= changed | (first ^ last);
    ++version_;
  }
  return group;
}

inline void BranchCounter::Add(const Outcomes& outcomes) {
  Group& group = Update(outcomes.group, outcomes.mask, outcomes.taken, outcomes.taken);
  group.branches += std::popcount(outcomes.mask);
  group.taken += std::popcount(outcomes.taken);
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

void BranchCounter::Summarize(std::span<const CountEvent> steps, BranchSummary& summary) {
  const auto add = [&](const Outcomes& outcomes) {
    if (outcomes.mask == 0) return;
    auto effect = std::ranges::find(summary.parts, outcomes.group, &GroupEffect::group);
    if (effect == summary.parts.end()) effect = summary.parts.insert(effect, {outcomes.group});
    effect->branches += std::popcount(outcomes.mask);
    effect->taken += std::popcount(outcomes.taken);
    effect->changed +=
        std::popcount((effect->last ^ outcomes.taken) & outcomes.mask & effect->mask);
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
  HistoryStamp& stamp = summary.stamp;
  const bool in_full = stamp.thread != last_.thread() || stamp.version != version_;
  for (const GroupEffect& effect :
       std::span(summary.parts).first(in_full ? summary.parts.size() : stamp.varying)) {
    Update(effect.group, effect.mask, effect.first, effect.last);
  }
  if (!in_full) return;
  const auto steady = std::ranges::partition(summary.parts, [&](const GroupEffect& effect) {
    return (groups_[effect.group].varied & effect.mask) != 0;
  });
  stamp = {last_.thread(), version_, static_cast<uint32_t>(summary.parts.size() - steady.size())};
}

void BranchCounter::Flush(const BranchSummary& summary) {
  for (const GroupEffect& effect : summary.parts) {
    Group& group = Use(effect.group);
    group.branches += summary.runs * effect.branches;
    group.taken += summary.runs * effect.taken;
    group.changed += summary.runs * effect.changed;
  }
}

void BranchCounter::Other(const CountEvent& event) {
  if (event.kind == CountEvent::kPartialPath) {
    const auto [path, added] = partial_paths_.try_emplace({event.id, event.value});
    if (added) path->second = Read(event.id, event.value);
    Follow(path->second, latest_, [this](const Outcomes& outcomes) { Add(outcomes); });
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

BranchCounter::PathEntry BranchCounter::Read(Token token, uint32_t skip) {
  const Program::ReadLock lock = program_.LockForReading();
  const Path& path = program_.tables()[token];
  if (path.instructions <= skip) return {{.group = UINT32_MAX}, {}};
  const size_t groups = 1 + reader_.BranchesIn(path) / kGroupSize;
  const auto [found, added] = first_groups_.try_emplace({path.method, groups}, groups_.size());
  const uint32_t first_group = found->second;
  if (added) groups_.resize(first_group + groups, {.last = {}, .method = path.method});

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

void BranchCounter::Take(Profile& profile) {
  FlushSegments();
  for (const uint32_t number : std::exchange(used_, {})) {
    Group& group = groups_[number];
    group.used = false;
    if (group.branches == 0) continue;
    MethodProfile& method = profile.methods[group.method];
    method.branches += std::exchange(group.branches, 0);
    method.branches_taken += std::exchange(group.taken, 0);
    method.branches_changed += std::exchange(group.changed, 0);
  }
}

}  // namespace startrail
