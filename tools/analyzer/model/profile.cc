#include "tools/analyzer/model/profile.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

void Merge(MethodProfile& sum, const MethodProfile& more) {
  sum.entries += more.entries;
  sum.instructions += more.instructions;
  sum.counts.resize(std::max(sum.counts.size(), more.counts.size()));
  for (size_t i = 0; i < more.counts.size(); ++i) sum.counts[i] += more.counts[i];
  sum.depth_sum += more.depth_sum;
  sum.deepest = std::max(sum.deepest, more.deepest);
  sum.branches += more.branches;
  sum.branches_taken += more.branches_taken;
  sum.branches_changed += more.branches_changed;
  sum.exceptions += more.exceptions;
}

void Merge(ReceiverChange& sum, const ReceiverChange& more) {
  sum.changes += more.changes;
  sum.calls += more.calls;
}

void Merge(AllocationProfile& sum, const AllocationProfile& more) {
  for (const auto& [size, objects] : more.sizes) sum.AddObjects(size, objects);
}

void Merge(DeathProfile& sum, const DeathProfile& more) {
  for (size_t i = 0; i < sum.deaths.size(); ++i) sum.deaths[i] += more.deaths[i];
  sum.lifetime_sum += more.lifetime_sum;
  sum.drag_sum += more.drag_sum;
}

void Merge(LifetimeProfile& sum, const LifetimeProfile& more) {
  Merge(static_cast<DeathProfile&>(sum), more);
  sum.met_collection += more.met_collection;
  sum.survived += more.survived;
  sum.live_bytes = std::max(sum.live_bytes, more.live_bytes);
}

auto Key(const ReceiverChange& change) { return std::pair(change.from, change.to); }
auto Key(const AllocationProfile& objects) { return std::pair(objects.site, objects.class_id); }

// Keeps `sum` sorted, with one row for each key.
template <typename Row>
void MergeRows(std::vector<Row>& sum, const std::vector<Row>& more) {
  const auto before = [](const Row& a, const Row& b) { return Key(a) < Key(b); };
  const auto known = static_cast<ptrdiff_t>(sum.size());
  for (const Row& row : more) {
    const auto found = std::lower_bound(sum.begin(), sum.begin() + known, row, before);
    if (found != sum.begin() + known && !before(row, *found)) {
      Merge(*found, row);
    } else {
      sum.push_back(row);
    }
  }
  std::sort(sum.begin() + known, sum.end(), before);
  std::inplace_merge(sum.begin(), sum.begin() + known, sum.end(), before);
}

}  // namespace

void AllocationProfile::AddObjects(uint64_t size, uint64_t count) {
  objects += count;
  bytes += size * count;
  objects_by_size[std::ranges::lower_bound(kObjectSizeBounds, size) - kObjectSizeBounds.begin()] +=
      count;
  sizes[size] += count;
}

void Profile::Add(const Profile& other) {
  for (const auto& [id, method] : other.methods) Merge(methods[id], method);
  for (const auto& [site, changes] : other.call_sites) MergeRows(call_sites[site], changes);
  MergeRows(allocations, other.allocations);
  for (const auto& [site, count] : other.contended_locks) contended_locks[site] += count;
  class_loads.insert(class_loads.end(), other.class_loads.begin(), other.class_loads.end());
  exits += other.exits;
  for (const auto& [id, thread] : other.threads) {
    threads[id].app_instructions += thread.app_instructions;
    threads[id].lib_instructions += thread.lib_instructions;
  }
  threads_started += other.threads_started;
  most_threads_alive = std::max(most_threads_alive, other.most_threads_alive);
  for (size_t i = 0; i < lifetimes.size(); ++i) {
    Merge(lifetimes[i], other.lifetimes[i]);
    Merge(exact_lifetimes[i], other.exact_lifetimes[i]);
  }
}

}  // namespace startrail
