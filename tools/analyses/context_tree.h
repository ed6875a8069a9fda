// The shape of a calling-context tree: one node for each distinct call stack. A node is a parent
// and a label, such as a method. Its users keep their figures in arrays by node.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace startrail {

// Node 0 is the root, and parents come before their children.
class ContextTree {
 public:
  size_t size() const { return nodes_.size(); }
  uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
  uint32_t label(uint32_t node) const { return nodes_[node].label; }

  // 0 if there is no such node.
  uint32_t Find(uint32_t parent, uint32_t label) const {
    for (uint32_t child = nodes_[parent].first_child; child != 0;
         child = nodes_[child].next_sibling) {
      if (nodes_[child].label == label) return child;
    }
    const auto other = other_children_.find(uint64_t{parent} << 32 | label);
    return other == other_children_.end() ? 0 : other->second;
  }
  // Adds the node if it is new.
  uint32_t Child(uint32_t parent, uint32_t label) {
    uint32_t* link = &nodes_[parent].first_child;
    int seen = 0;
    for (; *link != 0; link = &nodes_[*link].next_sibling, ++seen) {
      if (nodes_[*link].label == label) return *link;
    }
    if (seen == kLinkedChildren) link = &other_children_[uint64_t{parent} << 32 | label];
    if (*link != 0) return *link;
    *link = nodes_.size();
    nodes_.push_back({parent, label});
    return nodes_.size() - 1;
  }

  // Turns each node's own figure into that of its whole subtree.
  template <typename Figure>
  std::vector<Figure> SumUp(std::vector<Figure> figures) const {
    for (size_t node = size() - 1; node > 0; --node) figures[parent(node)] += figures[node];
    return figures;
  }

 private:
  // A node's first few children mostly lie near it in memory, which a hash table's slots do not.
  static constexpr int kLinkedChildren = 8;

  struct Node {
    uint32_t parent = 0;
    uint32_t label = 0;
    uint32_t first_child = 0;
    uint32_t next_sibling = 0;
  };

  std::vector<Node> nodes_ = std::vector<Node>(1);
  absl::flat_hash_map<uint64_t, uint32_t> other_children_;  // by parent and label
};

}  // namespace startrail
