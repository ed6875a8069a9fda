// Lengauer and Tarjan's algorithm with path compression, which takes O(E log N) on any graph. The
// simpler iterative ones are quadratic on shapes that heaps do have, such as doubly linked lists.
#include "tools/heap/dominators.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace startrail {
namespace {

// In edges. A large graph is in no cache, and its edges lead anywhere.
constexpr size_t kLookAhead = 16;

// Nodes renumbered in depth-first order. Apart from `order`, all is in those numbers.
struct Search {
  BigVector<Node> order;
  BigVector<Node> parent;
  Digraph predecessors;  // without the parent
};

// Returns each node's number. Taking the last edge first retraces the JVM's own walk, whose order
// the nodes have, so that memory is mostly read front to back.
BigVector<Node> NumberNodes(const Digraph& graph, Search& search) {
  BigVector<Node> number(graph.size(), kNoNode);
  BigVector<uint32_t> next_edge;
  next_edge.reserve(graph.size());
  search.order.reserve(graph.size());
  search.parent.reserve(graph.size());
  const auto enter = [&](Node node, Node parent) {
    number[node] = static_cast<Node>(search.order.size());
    search.order.push_back(node);
    search.parent.push_back(parent);
    next_edge.push_back(graph.first_edge[node + 1]);
    // Those that will be looked at first.
    const std::span<const Node> targets = graph.Successors(node);
    for (const Node target : targets.last(std::min<size_t>(targets.size(), kLookAhead))) {
      __builtin_prefetch(&number[target]);
    }
    return number[node];
  };
  // The chain of parents serves as the stack.
  for (Node at = enter(kRootNode, kNoNode); at != kNoNode;) {
    if (next_edge[at] == graph.first_edge[search.order[at]]) {
      at = search.parent[at];
    } else if (const Node target = graph.targets[--next_edge[at]]; number[target] == kNoNode) {
      at = enter(target, at);
    }
  }
  return number;
}

Search SearchDepthFirst(const Digraph& graph) {
  Search search;
  const BigVector<Node> number = NumberNodes(graph, search);
  BigVector<uint32_t>& first = search.predecessors.first_edge;
  const auto for_each_edge = [&](auto visit) {
    for (Node node = 0; node < graph.size(); ++node) {
      const Node from = number[node];
      if (from == kNoNode) continue;
      for (uint32_t edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
        if (edge + 2 * kLookAhead < graph.targets.size()) {
          __builtin_prefetch(&number[graph.targets[edge + 2 * kLookAhead]]);
          if (const Node soon = number[graph.targets[edge + kLookAhead]]; soon != kNoNode) {
            __builtin_prefetch(&search.parent[soon]);
            __builtin_prefetch(&first[soon]);
          }
        }
        const Node to = number[graph.targets[edge]];
        if (to != kRootNode && to != from && search.parent[to] != from) visit(from, to);
      }
    }
  };
  first.resize(search.order.size() + 1);
  for_each_edge([&](Node /*from*/, Node to) { ++first[to]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  search.predecessors.targets.resize(first.back());
  for_each_edge([&](Node from, Node to) { search.predecessors.targets[--first[to]] = from; });
  return search;
}

class Solver {
 public:
  Solver(BigVector<Node> parent, Digraph predecessors) : predecessors_(std::move(predecessors)) {
    links_.reserve(parent.size());
    for (Node node = 0; node < parent.size(); ++node) links_.push_back({parent[node], node, node});
    parent = BigVector<Node>();
  }

  BigVector<Node> Solve() {
    // Marks a node whose dominator is that of the node which is stored for it.
    constexpr Node kSameAs = Node{1} << 31;
    const Node size = predecessors_.size();
    BigVector<Node> dominator(size);
    // Chains the nodes that share a semidominator. A node's own chain is used up before the node
    // joins another, so one array holds both heads and links.
    BigVector<Node> bucket(size, kNoNode);
    for (Node node = size; node-- > 0;) {
      for (Node waiting = bucket[node]; waiting != kNoNode; waiting = bucket[waiting]) {
        const Link& least = Evaluate(waiting, node);
        dominator[waiting] = least.semi < node ? least.label | kSameAs : node;
      }
      if (node == kRootNode) break;
      links_[node].semi = Semidominator(node);
      bucket[node] = std::exchange(bucket[links_[node].semi], node);
    }
    for (Node& entry : dominator) {
      if (entry >= kSameAs) entry = dominator[entry - kSameAs];
    }
    return dominator;
  }

 private:
  // Of a node and those between it and `ancestor`, `label` has the least semidominator, `semi`.
  struct Link {
    Node ancestor;
    Node label;
    Node semi;
  };

  Node Semidominator(Node node) {
    const BigVector<Node>& from = predecessors_.targets;
    Node semi = links_[node].ancestor;
    for (uint32_t edge = predecessors_.first_edge[node + 1];
         edge-- > predecessors_.first_edge[node];) {
      if (edge >= kLookAhead) __builtin_prefetch(&links_[from[edge - kLookAhead]]);
      // By now that link has come, and says where Evaluate will go next.
      if (edge >= kLookAhead / 2) {
        const Node above = links_[from[edge - kLookAhead / 2]].ancestor;
        if (above != kNoNode) __builtin_prefetch(&links_[above]);
      }
      semi = std::min(semi, from[edge] < node ? from[edge] : Evaluate(from[edge], node).semi);
    }
    return semi;
  }

  // Makes the node's link span all its ancestors that are numbered above `current`.
  const Link& Evaluate(Node node, Node current) {
    // Links are reversed on the way up, which saves a stack for the way down.
    Node below = kNoNode;
    while (links_[node].ancestor > current) {
      const Node above = std::exchange(links_[node].ancestor, below);
      below = std::exchange(node, above);
    }
    while (below != kNoNode) {
      Link& link = links_[below];
      const Node next = std::exchange(link.ancestor, links_[node].ancestor);
      if (links_[node].semi < link.semi) link = links_[node];
      node = std::exchange(below, next);
    }
    return links_[node];
  }

  BigVector<Link> links_;
  Digraph predecessors_;
};

}  // namespace

DominatorTree FindDominators(const Digraph& graph) {
  Search search = SearchDepthFirst(graph);
  const BigVector<Node> dominator =
      Solver(std::move(search.parent), std::move(search.predecessors)).Solve();
  DominatorTree tree{std::move(search.order), BigVector<Node>(graph.size(), kNoNode)};
  for (size_t at = 1; at < tree.order.size(); ++at) {
    tree.parent[tree.order[at]] = tree.order[dominator[at]];
  }
  return tree;
}

}  // namespace startrail
