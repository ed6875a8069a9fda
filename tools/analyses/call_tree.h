// The calling-context tree: one node for each distinct call stack, with what was spent there.
//
//   CallTree tree({.by_thread = true});
//   Replay(reader, tree);
//   const std::vector<Costs> totals = tree.Totals();
//   for (size_t i = 1; i < tree.nodes().size(); ++i) {
//     Draw(tree.nodes()[i].parent, tree.labels()[tree.nodes()[i].label].name, totals[i].bytecodes);
//   }
//
// Memory is bounded: whenever the tree fills up, its lightest subtrees are folded into a child
// "[pruned]" of their callers. No cost is lost or moves to another caller, but a context that grows
// heavy later lacks what was folded before.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tools/analyses/cost_shard.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class CallTree : public Operation {
 public:
  struct Options {
    // A frame that gets no label is left out, and its costs go to its caller.
    LabelRule labels = {};
    bool by_thread = false;        // the root's children are threads, by name
    bool by_class = false;         // an allocation goes to a leaf that names the object's class
    size_t max_nodes = 1'000'000;  // about 130 bytes each
    // What makes a subtree heavy. Without it, its largest share of any measure.
    std::optional<Measure> weight = {};
  };

  struct Node {
    uint32_t parent = 0;
    Labels::Id label = Labels::kNone;
    // Its first few children. They mostly lie near it in memory, which a hash table's slots do not.
    uint32_t first_child = 0;
    uint32_t next_sibling = 0;
    Costs self = {};  // without its children
  };

  explicit CallTree(Options options) : options_(std::move(options)) {}

  Needs needs() const override { return {.flow = true}; }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // All of these may be used after the replay. Node 0 is the root, and parents come before their
  // children. The root, or a thread, has the costs that no labelled frame was on the stack for.
  const std::vector<Node>& nodes() const { return nodes_; }
  const Labels& labels() const { return *labels_; }
  // For each node, its own costs and those of all below it.
  std::vector<Costs> Totals() const;
  // Folds the subtrees that have less than this share of the weight.
  void PruneBelow(double share);
  // Folds all but the heaviest, so that at most about this many nodes are left.
  void PruneTo(size_t nodes);
  // Whether max_nodes was reached.
  bool overflowed() const { return overflowed_; }

 private:
  class TreeShard;

  uint32_t Child(uint32_t parent, Labels::Id label);
  void MakeRoom();
  std::vector<double> Shares() const;
  void Fold(std::vector<bool> kept);

  const Options options_;
  std::optional<CostSources> sources_;
  std::optional<Labels> labels_;
  Labels::Id pruned_ = Labels::kNone;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  absl::flat_hash_map<uint64_t, uint32_t> children_;    // the others, by parent and label
  absl::flat_hash_set<std::vector<uint32_t>*> stacks_;  // of the living threads
  size_t room_ = options_.max_nodes;
  bool overflowed_ = false;
};

}  // namespace startrail
