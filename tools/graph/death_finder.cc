#include "tools/graph/death_finder.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// No instance has more fields, so a slot past this is damage.
constexpr uint32_t kMostSlots = 1 << 18;
constexpr uint32_t kFirstFields = 14;
constexpr size_t kFirstElements = 64;
constexpr size_t kNodesWorthASweep = 200'000;
constexpr size_t kManyDeaths = size_t{1} << 15;
constexpr Epoch kEpochsBetweenSweeps = 64;
constexpr size_t kChangesAhead = 16;

bool IsStore(const GraphChange& change) {
  return change.kind >= GraphChange::kField && change.kind <= GraphChange::kWeakField;
}

}  // namespace

void DeathFinder::Apply(std::span<const GraphChange> changes, std::vector<Death>& deaths) {
  deaths_ = &deaths;
  for (size_t i = 0; i < changes.size(); ++i) {
    if (i + 2 * kChangesAhead < changes.size()) {
      if (const GraphChange& far = changes[i + 2 * kChangesAhead]; IsStore(far)) {
        nodes_.PrefetchIndex(far.id);
        nodes_.PrefetchIndex(far.other);
      }
      if (const GraphChange& near = changes[i + kChangesAhead]; IsStore(near)) {
        nodes_.PrefetchNode(near.id);
        nodes_.PrefetchNode(near.other);
      }
    }
    const GraphChange& change = changes[i];
    if (IsStore(change)) {
      Store(change);
    } else if (change.kind == GraphChange::kBytes) {
      history_.Add(change.since, change.time);
    } else if (change.kind == GraphChange::kMention) {
      nodes_.IndexOf(change.id, [&](Node& node, Index index) {
        Schedule(node, index, {change.place, change.since});
      });
    } else if (change.kind <= GraphChange::kExisting) {
      AddObject(change);
    } else if (change.kind == GraphChange::kUse) {
      nodes_[IndexOf(change.id)].last_use = change.time;
    } else if (change.kind == GraphChange::kEpoch) {
      StartEpoch(change.since);
    } else {
      Hold(change);
    }
  }
}

void DeathFinder::Finish(std::vector<Death>& deaths) {
  deaths_ = &deaths;
  while (epoch_ <= last_due_) EndEpoch();
  Sweep();
}

void DeathFinder::Schedule(Node& node, Index index, LastMention mention) {
  const auto [last_epoch, use] = mention;
  node.last_epoch = std::max(last_epoch, epoch_);
  last_due_ = std::max(last_due_, node.last_epoch);
  DueAfter(node.last_epoch).last_named.push_back(index);
  const Epoch epoch = std::min(EpochOf(TimeOf(use)), node.last_epoch);
  if (counts_bytes_ && use != 0 && epoch >= epoch_)
    DueAfter(epoch).last_uses.emplace_back(index, use);
}

void DeathFinder::AddObject(const GraphChange& change) {
  Node& node = nodes_[IndexOf(change.id)];
  node.group = change.other;
  node.born = change.since;
  node.last_use = change.time;
  node.length = change.place;
  if (change.kind == GraphChange::kExisting) node.holds = UINT32_MAX / 2;
}

void DeathFinder::Hold(const GraphChange& change) {
  Node& node = nodes_[IndexOf(change.id)];
  if (change.kind == GraphChange::kHold) ++node.holds;
  if (change.kind == GraphChange::kRelease && node.holds > 0) --node.holds;
  node.last_held = change.time;
}

void DeathFinder::Store(const GraphChange& change) {
  // A reference to itself keeps nothing alive, and would leave the object to a sweep.
  const Index target = IndexOf(change.other == change.id ? 0 : change.other);
  const Index index = IndexOf(change.id);
  Node& held = nodes_[target];
  Node& holder = nodes_[index];
  held.last_held = holder.last_held = change.time;
  const uint32_t slot = change.place;
  const uint32_t slots = change.kind == GraphChange::kElement ? holder.length : kMostSlots;
  if (change.kind == GraphChange::kWeakField || index == 0 || slot >= slots) return;
  if (slot >= holder.targets.size()) {
    if (target == 0) return;
    if (change.kind == GraphChange::kElement) {
      holder.targets.resize(std::min<size_t>(std::max(size_t{2} * slot, kFirstElements), slots));
    } else {
      if (slot >= holder.targets.capacity())
        holder.targets.reserve(std::max(2 * slot, kFirstFields));
      holder.targets.resize(slot + 1);
    }
  }
  ++held.references;
  Release(std::exchange(holder.targets[slot], target), change.time);
}

void DeathFinder::Release(Index index, uint64_t time) {
  if (index == 0) return;
  Node& node = nodes_[index];
  node.last_held = std::max(node.last_held, time);
  if (--node.references == 0 && !IsRoot(node)) unreferenced_.push_back(index);
}

void DeathFinder::Die(Index index) {
  const Node& node = nodes_[index];
  // No more can die in one batch. Doubling the list would leave as much again in pieces.
  if (deaths_->size() == kManyDeaths) deaths_->reserve(kManyDeaths + nodes_.size());
  deaths_->push_back({node.id, node.group, node.born, node.last_use, node.last_held});
  nodes_.Remove(index);
}

void DeathFinder::RemoveUnreferenced(const std::vector<Index>& candidates) {
  unreferenced_.insert(unreferenced_.end(), candidates.begin(), candidates.end());
  while (!unreferenced_.empty()) {
    const Index index = unreferenced_.back();
    unreferenced_.pop_back();
    Node& node = nodes_[index];
    if (node.references != 0 || IsRoot(node)) continue;
    node.last_held = std::max(node.last_held, node.last_use);
    for (const Index target : node.targets) Release(target, node.last_held);
    Die(index);
  }
}

void DeathFinder::EndEpoch() {
  Due& due = DueAfter(epoch_);
  if (const auto found = due_later_.extract(epoch_++)) {
    const Due& more = found.mapped();
    due.last_uses.insert(due.last_uses.end(), more.last_uses.begin(), more.last_uses.end());
    due.last_named.insert(due.last_named.end(), more.last_named.begin(), more.last_named.end());
  }
  for (const auto& [index, instant] : due.last_uses)
    nodes_[index].last_use = std::max(nodes_[index].last_use, history_.BytesAt(instant));
  history_.ForgetBefore(InstantOf(uint64_t{epoch_} << kEpochBits));
  RemoveUnreferenced(due.last_named);
  due.last_uses.clear();
  due.last_named.clear();
}

void DeathFinder::StartEpoch(Epoch epoch) {
  while (epoch_ < epoch) EndEpoch();
  // A sweep takes time for each node, so it waits until an eighth as many have come. In a small
  // graph that is soon, and it then waits a while for more.
  const size_t added = nodes_.size() - std::min(nodes_.size(), left_by_sweep_);
  if (added < left_by_sweep_ / 8) return;
  if (added < kNodesWorthASweep && epoch < swept_at_ + kEpochsBetweenSweeps) return;
  Sweep();
  left_by_sweep_ = nodes_.size();
  swept_at_ = epoch;
}

template <typename Visit>
void DeathFinder::MarkFrom(Index start, Mark to, Visit visit) {
  marks_[start] = to;
  // First in, first out, so that each node has been fetched by its turn.
  pending_.assign(1, start);
  for (size_t next = 0; next < pending_.size(); ++next) {
    Node& node = nodes_[pending_[next]];
    visit(node);
    for (const Index target : node.targets) {
      if (marks_[target] != Mark::kDead) continue;
      marks_[target] = to;
      pending_.push_back(target);
      __builtin_prefetch(&nodes_[target].last_held);
      __builtin_prefetch(&nodes_[target].targets);
    }
  }
}

void DeathFinder::Sweep() {
  marks_.assign(nodes_.end(), Mark::kDead);
  marks_[0] = Mark::kAlive;
  for (Index index = 1; index < marks_.size(); ++index) {
    if (marks_[index] == Mark::kDead && IsRoot(nodes_[index]))
      MarkFrom(index, Mark::kAlive, [](Node&) {});
  }
  BigVector<Index> dead;
  for (Index index = marks_.size(); index-- > 1;) {
    if (marks_[index] != Mark::kDead) continue;
    Node& node = nodes_[index];
    node.last_held = std::max(node.last_held, node.last_use);
    dead.push_back(index);
  }
  // The latest times go first, so each object gets the latest of all that reach it.
  BigVector<std::pair<uint64_t, Index>> holders;
  for (const Index index : dead) {
    const Node& node = nodes_[index];
    const auto seems_dead_earlier = [&](Index target) {
      return marks_[target] == Mark::kDead && nodes_[target].last_held < node.last_held;
    };
    if (std::ranges::any_of(node.targets, seems_dead_earlier))
      holders.emplace_back(node.last_held, index);
  }
  std::ranges::sort(holders, std::greater(), &std::pair<uint64_t, Index>::first);
  for (const auto& [time, index] : holders) {
    if (marks_[index] != Mark::kDead) continue;
    MarkFrom(index, Mark::kTimed,
             [latest = time](Node& node) { node.last_held = std::max(node.last_held, latest); });
  }
  for (const Index index : dead) {
    const Node& node = nodes_[index];
    for (const Index target : node.targets) {
      if (marks_[target] == Mark::kAlive) Release(target, node.last_held);
    }
    Die(index);
  }
}

}  // namespace startrail
