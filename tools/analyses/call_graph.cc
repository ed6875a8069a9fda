#include "tools/analyses/call_graph.h"

#include <algorithm>

namespace startrail {

namespace {

// The graph loses nothing when the tree is emptied, but time: a compiler has a million contexts.
constexpr size_t kGraphTreeNodes = size_t{1} << 21;
constexpr Labels::Id kInherited = Labels::Id{1} << 31;

}  // namespace

CallGraph::CallGraph(LabelRule rule)
    : ContextCounter(
          {.labels = std::move(rule), .max_nodes = kGraphTreeNodes, .inherited_mark = kInherited}) {
}

void CallGraph::Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) {
  ContextCounter::Finish(trace, profile, coverage);
  MakeRoom();
  for (const Node& node : nodes_) whole_ += node.self;
}

// Under recursion, only the outermost frame's subtree counts. In preorder, a subtree is a range of
// positions, so a node is outermost if it lies past the range of the last one with its label.
void CallGraph::MakeRoom() {
  const auto label_of = [&](uint32_t node) { return tree_.label(node) & ~kInherited; };
  const std::vector<uint32_t> sizes = tree_.SumUp(std::vector<uint32_t>(tree_.size(), 1));
  std::vector<uint32_t> next_position(tree_.size());
  std::vector<std::pair<uint32_t, uint32_t>> preorder(tree_.size() - 1);  // nodes and their edges
  for (uint32_t node = 1; node < tree_.size(); ++node) {
    const uint32_t parent = tree_.parent(node);
    const uint32_t position =
        std::exchange(next_position[parent], next_position[parent] + sizes[node]);
    next_position[node] = position + 1;
    const auto [edge, added] =
        edge_numbers_.try_emplace({label_of(parent), label_of(node)}, edges_.size());
    if (added) edges_.push_back({label_of(parent), label_of(node)});
    preorder[position] = {node, edge->second};
  }

  nodes_.resize(labels_->size());
  const std::vector<Costs> totals = tree_.SumUp(costs_);
  std::vector<uint32_t> frame_ends(nodes_.size());
  std::vector<uint32_t> call_ends(nodes_.size());
  std::vector<uint32_t> edge_ends(edges_.size());
  for (uint32_t position = 0; position < preorder.size(); ++position) {
    const uint32_t node = preorder[position].first;
    const uint32_t edge = preorder[position].second;
    const auto add_if_outermost = [&](uint32_t& end, Costs& sum) {
      if (position < end) return;
      end = position + sizes[node];
      sum += totals[node];
    };
    const Labels::Id label = label_of(node);
    nodes_[label].self += costs_[node];
    edges_[edge].calls += costs_[node].calls;
    add_if_outermost(frame_ends[label], nodes_[label].total);
    if (tree_.label(node) == label) add_if_outermost(call_ends[label], nodes_[label].in_calls);
    add_if_outermost(edge_ends[edge], edges_[edge].total);
  }
  Fold(std::vector<bool>(tree_.size()), Labels::kNone);
  costs_.assign(tree_.size(), {});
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
