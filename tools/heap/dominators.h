// Finds the dominator tree of a graph, without recursion, in 28 bytes a node and 4 an edge.
#pragma once

#include "tools/heap/digraph.h"

namespace startrail {

// A node dominates another if it is on every path to it from node 0.
struct DominatorTree {
  BigVector<Node> order;   // the reachable nodes, each after its dominator
  BigVector<Node> parent;  // each node's nearest dominator; kNoNode for node 0 and the unreachable
};

// The graph has fewer than 2^31 nodes.
DominatorTree FindDominators(const Digraph& graph);

}  // namespace startrail
