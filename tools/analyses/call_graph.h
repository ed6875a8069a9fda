// The did-call graph with exact inclusive costs. Unlike gprof's, they are summed along real call
// stacks, not shared out by call counts; and a cost under recursion counts once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyses/cost_shard.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class CallGraph : public Operation {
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
  explicit CallGraph(LabelRule rule) : rule_(std::move(rule)) {}

  Needs needs() const override { return {.flow = true}; }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // By label. Node 0 stands for no frame, and is empty.
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Edge>& edges() const { return edges_; }
  const Labels& labels() const { return *labels_; }
  // The sum of the nodes' own costs.
  const Costs& whole() const { return whole_; }
  // The labels that have a call or any cost, with the largest `part` in this measure first.
  std::vector<Labels::Id> Ranked(const Measure& measure, Costs Node::*part) const;

 private:
  class GraphShard;

  uint32_t EdgeBetween(Labels::Id caller, Labels::Id callee);

  const LabelRule rule_;
  std::optional<CostSources> sources_;
  std::optional<Labels> labels_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::vector<Edge> edges_;
  absl::flat_hash_map<uint64_t, uint32_t> edge_numbers_;
  Costs whole_;
  // How often each node and edge is on the stack of one thread: the one that ran last.
  GraphShard* running_ = nullptr;
  std::vector<uint32_t> node_depths_ = std::vector<uint32_t>(1);
  std::vector<uint32_t> call_depths_ = std::vector<uint32_t>(1);  // of frames that have a call
  std::vector<uint32_t> edge_depths_;
};

}  // namespace startrail
