#include "tools/analyzer/counting/receiver_counter.h"

#include <algorithm>
#include <map>

namespace startrail {

inline void ReceiverCounter::Step(const CountEvent& step) {
  const uint32_t number = SiteOf(step.id);
  CallSite& site = sites_[number];
  uint32_t& latest = latest_.Of(site.latest, number);
  if (latest != step.value || site.to != step.value) {
    site.to == 0 ? used_.push_back(number) : Add(number, site.from, site.to, {site.calls, 1});
    NoteChange(site, latest, step.value);
    site.from = std::exchange(latest, step.value);
    site.to = step.value;
    site.calls = 0;
  }
  ++site.calls;
}

void ReceiverCounter::Summarize(Steps steps, StampedSummary& summary) {
  for (const CountEvent& step : steps) {
    const uint32_t site = SiteOf(step.id);
    const auto effect = std::ranges::find(effects_.begin() + summary.first_effect, effects_.end(),
                                          site, &SiteEffect::site);
    if (effect == effects_.end()) {
      effects_.push_back({site, step.value, step.value, step.value});
    } else {
      NoteChange(sites_[site], std::exchange(effect->last, step.value), step.value);
    }
  }
}

inline void ReceiverCounter::Run(StampedSummary& summary, uint32_t /*depth*/) {
  if (summary.epoch != latest_.epoch()) return RunInFull(summary);
  for (SiteEffect& effect : EffectsOf(summary).first(summary.varying)) {
    const uint32_t before = std::exchange(sites_[effect.site].latest.value, effect.last);
    if (before == effect.before) continue;
    Settle(effect, summary.runs);
    effect.before = before;
  }
}

void ReceiverCounter::RunInFull(StampedSummary& summary) {
  const std::span<SiteEffect> effects = EffectsOf(summary);
  for (SiteEffect& effect : effects) {
    CallSite& site = sites_[effect.site];
    const uint32_t before = std::exchange(latest_.Of(site.latest, effect.site), effect.last);
    if (before == effect.before) continue;
    Settle(effect, summary.runs);
    NoteChange(site, before, effect.first);
    // The effect may be skipped from now on, so `before` must not stay different.
    if (before != effect.first) Add(effect.site, before, effect.first, {0, 1});
    effect.before = effect.first;
  }
  const auto steady = std::partition(effects.begin(), effects.end(), [&](const SiteEffect& effect) {
    return sites_[effect.site].varies;
  });
  summary.varying = steady - effects.begin();
  summary.epoch = latest_.epoch();
}

void ReceiverCounter::Settle(SiteEffect& effect, uint64_t run) {
  const uint64_t runs = run - std::exchange(effect.since_run, run);
  if (runs != 0 && effect.before != effect.first) {
    Add(effect.site, effect.before, effect.first, {0, runs});
  }
}

void ReceiverCounter::Flush(Steps steps, StampedSummary& summary) {
  for (SiteEffect& effect : EffectsOf(summary)) {
    Settle(effect, summary.runs);
    effect.since_run = 0;
    uint32_t before = effect.first;
    for (const CountEvent& step : steps) {
      if (by_token_[step.id] != effect.site) continue;
      Add(effect.site, std::exchange(before, step.value), step.value, {summary.runs, summary.runs});
    }
  }
}

void ReceiverCounter::Other(const CountEvent& event) {
  if (event.kind == CountEvent::kThread) latest_.Switch(event.value);
  if (event.kind == CountEvent::kThreadEnd) latest_.End(event.value);
}

void ReceiverCounter::Count(const EventBatch& batch) {
  by_token_.GrowTo(batch.tokens);
  EventCounter::Count(batch.receivers.events());
}

uint32_t ReceiverCounter::AddSite(Token token) {
  const auto lock = program_.Lock();
  const Path& path = program_.tables()[token];
  uint32_t& site = by_place_[{path.method, path.offset}];
  if (site == 0) {
    if (free_sites_.empty()) {
      free_sites_.push_back(sites_.size());
      sites_.emplace_back();
      places_.emplace_back();
    }
    site = free_sites_.back();
    free_sites_.pop_back();
    places_[site] = {path.method, path.offset};
  }
  return by_token_[token] = site;
}

void ReceiverCounter::Forget(const absl::flat_hash_set<MethodId>& methods) {
  by_token_ = {};
  absl::flat_hash_set<uint32_t> freed;
  absl::erase_if(by_place_, [&](const auto& entry) {
    if (!methods.contains(entry.first.first)) return false;
    sites_[entry.second] = {};
    freed.insert(free_sites_.emplace_back(entry.second));
    return true;
  });
  latest_.Forget(freed);
}

absl::flat_hash_set<ClassId> ReceiverCounter::Latest() const {
  absl::flat_hash_set<ClassId> classes;
  for (const CallSite& site : sites_) classes.insert(ClassId{site.latest.value});
  latest_.ForEachSaved([&](uint32_t id) { classes.insert(ClassId{id}); });
  return classes;
}

void ReceiverCounter::NoteChange(CallSite& site, uint32_t from, uint32_t to) {
  if (from != 0 && from != to && !std::exchange(site.varies, true)) latest_.NextEpoch();
}

// From a class to itself is no change.
void ReceiverCounter::Add(uint32_t site, uint32_t from, uint32_t to, Counts more) {
  Counts& counts = counts_[{site, from, to}];
  counts.calls += more.calls;
  counts.changes += from != to ? more.changes : 0;
}

void ReceiverCounter::Take(Profile& profile) {
  FlushSegments();
  for (const uint32_t number : std::exchange(used_, {})) {
    CallSite& site = sites_[number];
    Add(number, site.from, std::exchange(site.to, 0), {site.calls, 1});
  }
  std::map<Change, Counts> rows;
  for (const auto& [key, counts] : std::exchange(counts_, {})) {
    if (counts.calls != 0) rows[{std::get<0>(key), 0, std::get<2>(key)}].calls += counts.calls;
    if (counts.changes != 0) rows[key].changes += counts.changes;
  }
  for (const auto& [key, row] : rows) {
    const auto [site, from, to] = key;
    profile.call_sites[places_[site]].push_back(
        {ClassId{from}, ClassId{to}, row.changes, row.calls});
  }
}

}  // namespace startrail
