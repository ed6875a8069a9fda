// A directed graph in two arrays: 4 bytes a node and 4 an edge.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "base/huge_pages.h"

namespace startrail {

using Node = uint32_t;
inline constexpr Node kRootNode = 0;
inline constexpr Node kNoNode = std::numeric_limits<Node>::max();

struct Digraph {
  BigVector<uint32_t> first_edge;  // for each node, and then the number of edges
  BigVector<Node> targets;

  Node size() const { return static_cast<Node>(first_edge.size() - 1); }
  std::span<const Node> Successors(Node node) const {
    return std::span(targets).subspan(first_edge[node], first_edge[node + 1] - first_edge[node]);
  }
};

}  // namespace startrail
