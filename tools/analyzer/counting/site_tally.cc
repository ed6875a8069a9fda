#include "tools/analyzer/counting/site_tally.h"

#include <algorithm>
#include <map>

namespace startrail {

SiteTally::State& SiteTally::Of(const Path& path) {
  const bool is_call = path.operands == Operands::kCallReceiver;
  State*& site = site_index_[std::tuple(path.method, path.offset, is_call)];
  if (site != nullptr) return *site;
  site = &sites_.emplace_back();
  site->number = sites_.size() - 1;
  site->method = path.method;
  site->offset = path.offset;
  site->is_call = is_call;
  return *site;
}

void SiteTally::Load(State& site, const ReceiverHistory& history) {
  if (!std::exchange(site.used, true)) used_.push_back(&site);
  if (!site.is_call || std::exchange(site.loaded, true)) return;
  loaded_.push_back(&site);
  const auto last = history.find(std::pair(site.method, site.offset));
  site.latest = last == history.end() ? 0 : last->second;
}

void SiteTally::Unload(ReceiverHistory& history) {
  for (State* site : loaded_) {
    site->loaded = false;
    if (site->latest != 0) history[{site->method, site->offset}] = site->latest;
  }
  loaded_.clear();
}

void SiteTally::StartRun(State& site, ClassOperand type) {
  EndRun(site);
  if (site.latest != 0 && site.latest != type) site.Vary();
  site.run = {std::exchange(site.latest, type), type};
}

void SiteTally::EndRun(State& site) {
  const Run run = std::exchange(site.run, {});
  if (!site.is_call) {
    if (run.count != 0) AddObjects(site, run.to, 0, run.count);
  } else if (run.to != 0) {
    AddCalls(site, run, run.from != run.to ? 1 : 0);
  }
}

void SiteTally::Take(const Program& program, Profile& profile) {
  for (State* site : std::exchange(used_, {})) {
    site->used = false;
    EndRun(*site);
  }
  std::map<Key, ReceiverChange> calls;
  std::map<std::pair<Site, ClassId>, AllocationProfile> allocations;
  for (const auto& [key, counts] : std::exchange(counts_, {})) {
    const State& state = sites_[key.site];
    if (state.is_call) {
      if (counts.seen != 0) calls[{key.site, 0, key.type}].calls += counts.seen;
      if (counts.changes != 0) calls[key].changes += counts.changes;
      continue;
    }
    const Site site{state.method, state.offset};
    const ClassId type{key.type};
    const ObjectLayout layout = program.Class(type).layout.value_or(ObjectLayout());
    allocations.try_emplace({site, type}, AllocationProfile{site, type})
        .first->second.AddObjects(layout.SizeOf(key.from_or_length), counts.seen);
  }
  for (const auto& [key, row] : calls) {
    const State& state = sites_[key.site];
    profile.call_sites[{state.method, state.offset}].push_back(
        {ClassId{key.from_or_length}, ClassId{key.type}, row.changes, row.calls});
  }
  for (auto& [key, row] : allocations) profile.allocations.push_back(std::move(row));
}

}  // namespace startrail
