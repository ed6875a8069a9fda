#include "tools/analyses/call_graph.h"

#include <algorithm>

namespace startrail {

class CallGraph::GraphShard final : public CostShard<GraphShard> {
 public:
  GraphShard(CallGraph& graph, const FlowDecoder& decoder)
      : CostShard(*graph.sources_, decoder), graph_(graph) {}
  ~GraphShard() override {
    if (graph_.running_ == this) graph_.running_ = nullptr;
  }

  void Push(const Frame& frame, bool called) {
    const Labels::Id label = graph_.labels_->Of(frame);
    if (label == Labels::kNone) {
      ++calls_.back().unlabelled;
      if (called) ++calls_.back().self.outside_calls;
      return;
    }
    Resume();
    const uint32_t edge = graph_.EdgeBetween(calls_.back().label, label);
    calls_.push_back({label, edge, called});
    ++graph_.node_depths_[label];
    ++graph_.edge_depths_[edge];
    if (!called) return;
    ++graph_.call_depths_[label];
    ++graph_.edges_[edge].calls;
    calls_.back().self.calls = 1;
  }

  void Pop() {
    Call& call = calls_.back();
    if (call.unlabelled > 0) {
      --call.unlabelled;
      return;
    }
    Resume();
    Node& node = graph_.nodes_[call.label];
    node.self += call.self;
    Costs& total = call.self += call.callees;
    if (--graph_.node_depths_[call.label] == 0) node.total += total;
    if (call.called && --graph_.call_depths_[call.label] == 0) node.in_calls += total;
    if (--graph_.edge_depths_[call.edge] == 0) graph_.edges_[call.edge].total += total;
    calls_[calls_.size() - 2].callees += total;
    calls_.pop_back();
  }

  Costs& Account() { return calls_.back().self; }
  Costs& AccountFor(ClassId /*allocated*/) { return Account(); }

 private:
  struct Call {
    Labels::Id label = Labels::kNone;
    uint32_t edge = 0;
    bool called = false;
    uint32_t unlabelled = 0;  // frames above it
    Costs self = {};
    Costs callees = {};
  };

  // Threads take turns a chunk at a time, so this is far cheaper than depths for each thread.
  void Resume() {
    if (graph_.running_ == this) return;
    if (graph_.running_ != nullptr) graph_.running_->AddToDepths(-1);
    graph_.running_ = this;
    AddToDepths(1);
  }

  void AddToDepths(int step) {
    for (size_t i = 1; i < calls_.size(); ++i) {
      graph_.node_depths_[calls_[i].label] += step;
      if (calls_[i].called) graph_.call_depths_[calls_[i].label] += step;
      graph_.edge_depths_[calls_[i].edge] += step;
    }
  }

  CallGraph& graph_;
  std::vector<Call> calls_ = std::vector<Call>(1);  // the first is below the stack
};

void CallGraph::Start(const TraceView& trace) {
  sources_.emplace(trace);
  labels_.emplace(trace.program, rule_);
}

std::unique_ptr<Shard> CallGraph::OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) {
  return std::make_unique<GraphShard>(*this, decoder);
}

void CallGraph::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                       const Coverage& /*coverage*/) {
  for (const Node& node : nodes_) whole_ += node.self;
}

uint32_t CallGraph::EdgeBetween(Labels::Id caller, Labels::Id callee) {
  const auto [edge, added] =
      edge_numbers_.try_emplace(uint64_t{caller} << 32 | callee, edges_.size());
  if (added) {
    edges_.push_back({caller, callee});
    edge_depths_.push_back(0);
    nodes_.resize(labels_->size());
    node_depths_.resize(labels_->size());
    call_depths_.resize(labels_->size());
  }
  return edge->second;
}

std::vector<Labels::Id> CallGraph::Ranked(const Measure& measure, Costs Node::*part) const {
  std::vector<Labels::Id> ranked;
  for (Labels::Id id = 1; id < nodes_.size(); ++id) {
    if (nodes_[id].total != Costs()) ranked.push_back(id);
  }
  std::ranges::sort(ranked, {}, [&](Labels::Id id) {
    return std::pair(~measure.Of(nodes_[id].*part),
                     HeaviestFirst(measure, nodes_[id].total, labels()[id]));
  });
  return ranked;
}

}  // namespace startrail
