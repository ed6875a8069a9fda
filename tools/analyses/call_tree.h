// The calling-context tree: one node for each distinct call stack, with what was spent there.
//
//   CallTree calls({.by_thread = true});
//   Replay(reader, calls);
//   const std::vector<Costs> totals = calls.shape().SumUp(calls.costs());
//   for (size_t i = 1; i < totals.size(); ++i) {
//     Draw(calls.shape().parent(i), calls.LabelOf(i).name, totals[i].bytecodes);
//   }
//
// Memory is bounded: whenever the tree fills up, its lightest subtrees are folded into a child
// "[pruned]" of their callers. No cost is lost or moves to another caller, but a context that grows
// heavy later lacks what was folded before.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/analyses/context_counter.h"

namespace startrail {

class CallTree : public ContextCounter {
 public:
  using ContextCounter::ContextCounter;

  void Start(const TraceView& trace) override;

  // All of these may be used after the replay.
  const ContextTree& shape() const { return tree_; }
  const std::vector<Costs>& costs() const { return costs_; }
  const Label& LabelOf(uint32_t node) const { return labels()[tree_.label(node)]; }
  // Folds the subtrees that have less than this share of the weight.
  void PruneBelow(double share);
  // Folds all but the heaviest, so that at most about this many nodes are left.
  void PruneTo(size_t nodes);
  // Whether max_nodes was reached.
  bool overflowed() const { return overflowed_; }

 private:
  void MakeRoom() override;
  // No subtree outweighs the one that it is in.
  std::vector<double> Shares() const;

  Labels::Id pruned_ = Labels::kNone;
  bool overflowed_ = false;
};

}  // namespace startrail
