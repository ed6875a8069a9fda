#include "tools/heap/retention.h"

#include <algorithm>
#include <utility>

namespace startrail {

Retention::Retention(const HeapGraph& graph)
    : graph_(graph), tree_(FindDominators(graph.edges())), retained_(graph.size()) {
  for (Node node = 0; node < graph.size(); ++node) retained_[node] = graph.BytesOf(node);
  for (size_t at = tree_.order.size(); at-- > 1;) {
    const Node node = tree_.order[at];
    retained_[tree_.parent[node]] += retained_[node];
  }
  tree_.order = BigVector<Node>();
}

std::vector<GroupTotals> Retention::Total(size_t groups,
                                          const std::function<uint32_t(Node)>& group_of) const {
  std::vector<GroupTotals> totals(groups);
  BigVector<Node> first_child(graph_.size(), kNoNode);
  BigVector<Node> next_sibling(graph_.size(), kNoNode);
  for (Node node = 1; node < graph_.size(); ++node) {
    GroupTotals& total = totals[group_of(node)];
    ++total.count;
    total.bytes += graph_.BytesOf(node);
    if (tree_.parent[node] == kNoNode) {
      total.retained += retained_[node];
    } else {
      next_sibling[node] = std::exchange(first_child[tree_.parent[node]], node);
    }
  }

  // A member counts unless another is above it in the tree, whose size includes its own.
  std::vector<uint32_t> members_above(groups);
  for (Node node = first_child[kRootNode]; node != kNoNode;) {
    const uint32_t group = group_of(node);
    if (members_above[group]++ == 0) totals[group].retained += retained_[node];
    Node next = first_child[node];
    for (; next == kNoNode && node != kRootNode; node = tree_.parent[node]) {
      --members_above[group_of(node)];
      next = next_sibling[node];
    }
    node = next;
  }
  return totals;
}

std::vector<Node> Retention::LargestUnder(Node dominator, uint64_t limit) const {
  std::vector<Node> nodes;
  for (Node node = 1; node < graph_.size(); ++node) {
    if (DominatorOf(node) == dominator) nodes.push_back(node);
  }
  const auto kept = static_cast<ptrdiff_t>(std::min<uint64_t>(limit, nodes.size()));
  std::partial_sort(nodes.begin(), nodes.begin() + kept, nodes.end(), [&](Node a, Node b) {
    return std::pair(retained_[b], a) < std::pair(retained_[a], b);
  });
  nodes.resize(kept);
  return nodes;
}

}  // namespace startrail
