// The did-call graph with exact inclusive costs. Unlike gprof's, they are summed along real call
// stacks, not shared out by call counts; and a cost under recursion counts once.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyses/context_counter.h"

namespace startrail {

class CallGraph : public ContextCounter {
 public:
  struct Node {
    Costs self;      // its calls are how often it was called
    Costs total;     // while it was on a stack
    Costs in_calls;  // the same, without frames that were entered before the recording began
  };

  struct Edge {
    Labels::Id caller = Labels::kNone;  // none at the bottom of a stack
    Labels::Id callee = Labels::kNone;
    uint64_t calls = 0;
    Costs total = {};  // while such a call was on a stack
  };

  // A frame that gets no label is left out, and its costs go to its caller.
  explicit CallGraph(LabelRule rule);

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // By label. Node 0 stands for no frame, and is empty.
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Edge>& edges() const { return edges_; }
  // The sum of the nodes' own costs.
  const Costs& whole() const { return whole_; }
  // The labels that have a call or any cost, with the largest `part` in this measure first.
  std::vector<Labels::Id> Ranked(const Measure& measure, Costs Node::*part) const;

 private:
  // Adds the tree's costs to the graph, and empties it.
  void MakeRoom() override;

  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  absl::flat_hash_map<std::pair<Labels::Id, Labels::Id>, uint32_t> edge_numbers_;
  Costs whole_;
};

}  // namespace startrail
