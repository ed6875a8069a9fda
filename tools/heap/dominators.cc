// Lengauer and Tarjan's algorithm with path compression, which takes O(E log N) on any graph. The
// simpler iterative ones are quadratic on shapes that heaps do have, such as doubly linked lists.
#include "tools/heap/dominators.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace startrail {
namespace {

// Nodes renumbered in depth-first order. Apart from `order`, all is in those numbers.
struct Search {
  std::vector<Node> order;
  std::vector<Node> parent;
  Digraph predecessors;  // without the parent
};

// Returns each node's number.
std::vector<Node> NumberNodes(const Digraph& graph, Search& search) {
  std::vector<Node> number(graph.size(), kNoNode);
  std::vector<uint32_t> next_edge;
  next_edge.reserve(graph.size());
  search.order.reserve(graph.size());
  search.parent.reserve(graph.size());
  const auto enter = [&](Node node, Node parent) {
    number[node] = static_cast<Node>(search.order.size());
    search.order.push_back(node);
    search.parent.push_back(parent);
    next_edge.push_back(graph.first_edge[node]);
    return number[node];
  };
  // The chain of parents serves as the stack.
  for (Node at = enter(kRootNode, kNoNode); at != kNoNode;) {
    if (next_edge[at] == graph.first_edge[search.order[at] + 1]) {
      at = search.parent[at];
    } else if (const Node target = graph.targets[next_edge[at]++]; number[target] == kNoNode) {
      at = enter(target, at);
    }
  }
  return number;
}

Search SearchDepthFirst(const Digraph& graph) {
  Search search;
  const std::vector<Node> number = NumberNodes(graph, search);
  const auto for_each_edge = [&](auto visit) {
    for (Node node = 0; node < graph.size(); ++node) {
      const Node from = number[node];
      if (from == kNoNode) continue;
      for (const Node target : graph.Successors(node)) {
        const Node to = number[target];
        if (to != kRootNode && to != from && search.parent[to] != from) visit(from, to);
      }
    }
  };
  std::vector<uint32_t>& first = search.predecessors.first_edge;
  first.resize(search.order.size() + 1);
  for_each_edge([&](Node /*from*/, Node to) { ++first[to]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  search.predecessors.targets.resize(first.back());
  for_each_edge([&](Node from, Node to) { search.predecessors.targets[--first[to]] = from; });
  return search;
}

class Solver {
 public:
  Solver(std::vector<Node> parent, Digraph predecessors)
      : ancestor_(std::move(parent)), predecessors_(std::move(predecessors)) {
    semi_.resize(ancestor_.size());
    std::iota(semi_.begin(), semi_.end(), 0);
    label_ = semi_;
  }

  std::vector<Node> Solve() {
    const Node size = predecessors_.size();
    std::vector<Node> dominator(size);
    // Chains the nodes that share a semidominator. A node's own chain is used up before the node
    // joins another, so one array holds both heads and links.
    std::vector<Node> bucket(size, kNoNode);
    for (Node node = size; node-- > 0;) {
      for (Node waiting = bucket[node]; waiting != kNoNode; waiting = bucket[waiting]) {
        const Node least = Evaluate(waiting, node);
        dominator[waiting] = semi_[least] < node ? least : node;
      }
      if (node == kRootNode) break;
      Node semi = ancestor_[node];
      for (const Node predecessor : predecessors_.Successors(node)) {
        semi = std::min(semi, semi_[Evaluate(predecessor, node)]);
      }
      semi_[node] = semi;
      bucket[node] = std::exchange(bucket[semi], node);
    }
    for (Node node = 1; node < size; ++node) {
      if (dominator[node] != semi_[node]) dominator[node] = dominator[dominator[node]];
    }
    return dominator;
  }

 private:
  // Of `node` and its ancestors numbered above `current`, the one with the least semidominator.
  Node Evaluate(Node node, Node current) {
    if (node <= current) return node;
    // Links are reversed on the way up, which saves a stack for the way down.
    Node below = kNoNode;
    while (ancestor_[node] > current) {
      const Node above = std::exchange(ancestor_[node], below);
      below = std::exchange(node, above);
    }
    while (below != kNoNode) {
      if (semi_[label_[node]] < semi_[label_[below]]) label_[below] = label_[node];
      const Node next = std::exchange(ancestor_[below], ancestor_[node]);
      node = std::exchange(below, next);
    }
    return label_[node];
  }

  std::vector<Node> ancestor_;
  Digraph predecessors_;
  std::vector<Node> semi_;
  std::vector<Node> label_;
};

}  // namespace

DominatorTree FindDominators(const Digraph& graph) {
  Search search = SearchDepthFirst(graph);
  const std::vector<Node> dominator =
      Solver(std::move(search.parent), std::move(search.predecessors)).Solve();
  DominatorTree tree{std::move(search.order), std::vector<Node>(graph.size(), kNoNode)};
  for (size_t at = 1; at < tree.order.size(); ++at) {
    tree.parent[tree.order[at]] = tree.order[dominator[at]];
  }
  return tree;
}

}  // namespace startrail
