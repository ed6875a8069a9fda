#include "tools/analyses/call_tree.h"

#include <algorithm>
#include <functional>

namespace startrail {

class CallTree::TreeShard final : public CostShard<TreeShard> {
 public:
  TreeShard(CallTree& tree, ThreadId thread, const FlowDecoder& decoder)
      : CostShard(*tree.sources_, decoder), tree_(tree), thread_(thread) {
    tree_.stacks_.insert(&path_);
  }
  ~TreeShard() override { tree_.stacks_.erase(&path_); }

  void Push(const Frame& frame, bool called) {
    tree_.MakeRoom();
    if (path_.empty()) {
      const bool by_thread = tree_.options_.by_thread;
      path_.push_back(by_thread ? tree_.Child(0, tree_.labels_->OfThread(thread_)) : 0);
    }
    const Labels::Id label = tree_.labels_->Of(frame);
    path_.push_back(label == Labels::kNone ? path_.back() : tree_.Child(path_.back(), label));
    if (called && label != Labels::kNone) ++Account().calls;
  }

  void Pop() { path_.pop_back(); }
  Costs& Account() { return tree_.nodes_[path_.back()].self; }

  Costs& AccountFor(ClassId allocated) {
    if (!tree_.options_.by_class || path_.back() == path_.front()) return Account();
    tree_.MakeRoom();
    return tree_.nodes_[tree_.Child(path_.back(), tree_.labels_->OfClass(allocated))].self;
  }

 private:
  CallTree& tree_;
  const ThreadId thread_;
  std::vector<uint32_t> path_;  // the thread's root, and then a node for each frame
};

void CallTree::Start(const TraceView& trace) {
  sources_.emplace(trace);
  labels_.emplace(trace.program, options_.labels);
  pruned_ = labels_->Pruned();
}

std::unique_ptr<Shard> CallTree::OpenShard(ThreadId thread, const FlowDecoder& decoder) {
  return std::make_unique<TreeShard>(*this, thread, decoder);
}

void CallTree::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                      const Coverage& /*coverage*/) {
  stacks_.clear();
  children_ = {};
}

uint32_t CallTree::Child(uint32_t parent, Labels::Id label) {
  constexpr int kLinkedChildren = 8;
  uint32_t* link = &nodes_[parent].first_child;
  int seen = 0;
  for (; *link != 0; link = &nodes_[*link].next_sibling, ++seen) {
    if (nodes_[*link].label == label) return *link;
  }
  if (seen == kLinkedChildren) link = &children_[uint64_t{parent} << 32 | label];
  if (*link != 0) return *link;
  *link = nodes_.size();
  nodes_.push_back({parent, label});
  return nodes_.size() - 1;
}

void CallTree::MakeRoom() {
  if (nodes_.size() < room_) return;
  overflowed_ = true;
  PruneTo(options_.max_nodes / 2);
  // The threads' stacks alone may be more than the limit.
  room_ = std::max(options_.max_nodes, 2 * nodes_.size());
}

std::vector<Costs> CallTree::Totals() const {
  std::vector<Costs> totals(nodes_.size());
  for (size_t i = nodes_.size(); i-- > 0;) {
    totals[i] += nodes_[i].self;
    if (i != 0) totals[nodes_[i].parent] += totals[i];
  }
  return totals;
}

std::vector<double> CallTree::Shares() const {
  const std::vector<Costs> totals = Totals();
  std::vector<double> shares(totals.size());
  for (const Measure& measure : kMeasures) {
    const auto whole = static_cast<double>(measure.Of(totals[0]));
    if (whole == 0 || measure != options_.weight.value_or(measure)) continue;
    for (size_t i = 0; i < totals.size(); ++i) {
      shares[i] = std::max(shares[i], static_cast<double>(measure.Of(totals[i])) / whole);
    }
  }
  return shares;
}

void CallTree::PruneBelow(double share) {
  std::vector<bool> kept;
  for (const double own : Shares()) kept.push_back(own >= share);
  Fold(std::move(kept));
}

void CallTree::PruneTo(size_t nodes) {
  if (nodes_.size() <= nodes) return;
  const std::vector<double> shares = Shares();
  std::vector<double> ranked = shares;
  // Each node that stays may gain a "[pruned]".
  const auto first_dropped = ranked.begin() + static_cast<ptrdiff_t>(nodes / 2);
  std::nth_element(ranked.begin(), first_dropped, ranked.end(), std::greater());
  std::vector<bool> kept(shares.size());
  for (size_t i = 0; i < shares.size(); ++i) kept[i] = shares[i] > *first_dropped;
  Fold(std::move(kept));
}

// A node is kept only if its parent is, as no subtree outweighs the one that it is in.
void CallTree::Fold(std::vector<bool> kept) {
  kept[0] = true;
  for (const std::vector<uint32_t>* stack : stacks_) {
    for (const uint32_t node : *stack) kept[node] = true;
  }
  const std::vector<Node> old = std::exchange(nodes_, {{.self = nodes_[0].self}});
  children_.clear();
  std::vector<uint32_t> moved_to(old.size());
  for (size_t i = 1; i < old.size(); ++i) {
    const uint32_t parent = moved_to[old[i].parent];
    moved_to[i] = kept[old[i].parent] ? Child(parent, kept[i] ? old[i].label : pruned_) : parent;
    nodes_[moved_to[i]].self += old[i].self;
  }
  for (std::vector<uint32_t>* stack : stacks_) {
    for (uint32_t& node : *stack) node = moved_to[node];
  }
}

}  // namespace startrail
