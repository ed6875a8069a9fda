#include "tools/graph/death_finder.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// No instance has more fields, so a slot past this is damage.
constexpr uint32_t kMostSlots = 1 << 18;
constexpr uint32_t kFirstSlots = 24;
constexpr size_t kFewestBetweenSweeps = 200'000;

}  // namespace

absl::Status DeathFinder::Run(StoredGraph& graph, Options options) {
  GraphReplay replay(graph);
  DeathFinder finder(graph, replay.moment(), std::move(options));
  absl::Status status = replay.Play(finder);
  while (finder.epoch_ <= finder.last_due_) finder.EndEpoch();
  finder.Sweep();
  return status;
}

void DeathFinder::Schedule(Node& node, Index index) {
  const auto [last_epoch, use] = graph_.first_pass().MentionOf(node.id);
  node.last_epoch = std::max(last_epoch, epoch_);
  last_due_ = std::max(last_due_, node.last_epoch);
  DueAfter(node.last_epoch).last_named.push_back(index);
  const Epoch epoch = std::min(EpochOf(TimeOf(use)), node.last_epoch);
  if (skips_uses() && use != 0 && epoch >= epoch_)
    DueAfter(epoch).last_uses.emplace_back(index, use);
}

void DeathFinder::Object(const GraphObject& object) {
  New();
  const uint32_t group = options_.group_of(object);
  const uint64_t born = options_.clock == &GraphMoment::bytes ? object.born : now_;
  if (object.id == 0) return options_.on_death({0, group, born, born, born});
  Node& node = nodes_[IndexOf(object.id)];
  node.group = group;
  node.born = born;
  node.last_use = now_;
  node.length = object.length;
  if (object.origin == GraphObject::kExisting) node.holds = UINT32_MAX / 2;
}

void DeathFinder::Mirror(uint32_t id, ClassId class_id) {
  if (mirrors_.try_emplace(class_id, id).second) Hold(id, 1);
}

void DeathFinder::Unload(ClassId class_id) {
  if (const auto mirror = mirrors_.extract(class_id)) Hold(mirror.mapped(), -1);
}

void DeathFinder::Hold(uint32_t id, int change) {
  Node& node = nodes_[IndexOf(id)];
  if (change > 0 || node.holds > 0) node.holds += change;
  node.last_held = now_;
}

void DeathFinder::Store(const GraphStore& store) {
  const Index target = IndexOf(store.target);
  const Index index = IndexOf(store.holder);
  nodes_[target].last_held = now_;
  Node& holder = nodes_[index];
  holder.last_held = now_;
  const uint32_t slot = store.slot();
  if (store.is_weak || index == 0 || slot >= (store.is_element ? holder.length : kMostSlots))
    return;
  if (slot >= holder.targets.size()) {
    if (target == 0) return;
    if (slot >= holder.targets.capacity()) holder.targets.reserve(std::max(2 * slot, kFirstSlots));
    holder.targets.resize(slot + 1);
  }
  ++nodes_[target].references;
  Release(std::exchange(holder.targets[slot], target), now_);
}

void DeathFinder::Release(Index index, uint64_t time) {
  if (index == 0) return;
  Node& node = nodes_[index];
  node.last_held = std::max(node.last_held, time);
  if (--node.references == 0 && !IsRoot(node)) unreferenced_.push_back(index);
}

void DeathFinder::Die(Index index) {
  const Node& node = nodes_[index];
  options_.on_death({node.id, node.group, node.born, node.last_use, node.last_held});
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

bool DeathFinder::StartEpoch(Epoch epoch) {
  while (epoch_ < epoch) EndEpoch();
  graph_.first_pass().ReleaseMemory(epoch);
  // A sweep takes time for each place in the table, so it waits until enough nodes have come.
  if (nodes_.size() >= next_sweep_) {
    Sweep();
    next_sweep_ = nodes_.size() + std::max(nodes_.size() / 8, kFewestBetweenSweeps);
  }
  return !options_.goes_on || options_.goes_on(epoch);
}

template <typename Visit>
void DeathFinder::MarkFrom(Index start, Mark to, Visit visit) {
  marks_[start] = to;
  for (pending_.push_back(start); !pending_.empty();) {
    Node& node = nodes_[pending_.back()];
    pending_.pop_back();
    visit(node);
    for (const Index target : node.targets) {
      if (marks_[target] != Mark::kDead) continue;
      marks_[target] = to;
      pending_.push_back(target);
    }
  }
}

void DeathFinder::Sweep() {
  marks_.assign(nodes_.end(), Mark::kDead);
  marks_[0] = Mark::kAlive;
  for (Index index = 1; index < marks_.size(); ++index) {
    Node& node = nodes_[index];
    node.last_held = std::max(node.last_held, node.last_use);
    if (IsRoot(node) && marks_[index] == Mark::kDead) MarkFrom(index, Mark::kAlive, [](Node&) {});
  }
  // The latest times go first, so each object gets the latest of all that reach it.
  std::vector<std::pair<uint64_t, Index>> holders;
  for (Index index = 1; index < marks_.size(); ++index) {
    if (marks_[index] != Mark::kDead) continue;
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
  for (Index index = marks_.size(); index-- > 1;) {
    if (marks_[index] == Mark::kAlive) continue;
    const Node& node = nodes_[index];
    for (const Index target : node.targets) {
      if (marks_[target] == Mark::kAlive) Release(target, node.last_held);
    }
    Die(index);
  }
}

}  // namespace startrail
