#include "tools/analyzer/site_tally.h"

#include <map>

namespace startrail {

SiteTally::State& SiteTally::Of(const Path& path) {
  const bool is_call = path.operands == Operands::kCallReceiver;
  State*& site = site_index_[std::tuple(path.method, path.offset, is_call)];
  if (site == nullptr) site = &sites_.emplace_back(State{path.method, path.offset, is_call});
  return *site;
}

void SiteTally::Load(State& site, const ReceiverHistory& history) {
  if (!std::exchange(site.used, true)) {
    (site.is_call ? used_calls_ : used_allocations_).push_back(&site);
  }
  if (!site.is_call || std::exchange(site.loaded, true)) return;
  loaded_.push_back(&site);
  const auto last = history.find(std::pair(site.method, site.offset));
  if (last == history.end()) {
    site.change = nullptr;
  } else if (site.change == nullptr ||
             std::pair(site.change->from, site.change->to) != last->second) {
    site.change = Find(site, last->second.first, last->second.second);
  }
}

void SiteTally::Unload(ReceiverHistory& history) {
  for (State* site : loaded_) {
    site->loaded = false;
    if (site->change == nullptr) continue;
    history[{site->method, site->offset}] = {site->change->from, site->change->to};
  }
  loaded_.clear();
}

SiteTally::Change* SiteTally::Find(State& site, ClassId from, ClassId to) {
  Change*& change = change_index_[std::tuple(&site, from, to)];
  if (change == nullptr) {
    change = site.changes.emplace_back(&changes_.emplace_back(Change{{from, to}}));
  }
  return change;
}

SiteTally::Change* SiteTally::Follow(State& site, ClassId class_id) {
  Change* const last = site.change;
  if (last == nullptr) return Find(site, ClassId::kNone, class_id);
  Change* const change = Find(site, last->to, class_id);
  last->next_classes = {class_id, last->next_classes[0]};
  last->next = {change, last->next[0]};
  return change;
}

void SiteTally::TakeCalls(Profile& profile) {
  for (State* site : std::exchange(used_calls_, {})) {
    site->used = false;
    for (Change* change : site->changes) {
      if (change->calls != 0) profile.call_sites[{site->method, site->offset}].push_back(*change);
      change->calls = change->changes = 0;
    }
  }
}

std::vector<AllocationProfile> SiteTally::TakeAllocations(const Program& program) {
  std::map<std::pair<Site, ClassId>, AllocationProfile> rows;
  const auto add = [&](const State& state, ClassId class_id, uint32_t length, uint64_t objects) {
    const Site site{state.method, state.offset};
    const uint64_t size = program.Class(class_id).layout.value_or(ObjectLayout()).SizeOf(length);
    rows.try_emplace({site, class_id}, AllocationProfile{site, class_id})
        .first->second.AddObjects(size, objects);
  };
  for (State* site : std::exchange(used_allocations_, {})) {
    site->used = false;
    for (Change* change : site->changes) {
      if (change->calls != 0) add(*site, change->to, 0, std::exchange(change->calls, 0));
    }
  }
  for (const auto& [key, objects] : std::exchange(objects_, {})) {
    add(*key.first, ClassId{key.second >> 32}, static_cast<uint32_t>(key.second), objects);
  }
  std::vector<AllocationProfile> allocations;
  allocations.reserve(rows.size());
  for (auto& [key, row] : rows) allocations.push_back(std::move(row));
  return allocations;
}

}  // namespace startrail
