// Why an object is alive: the shortest chain of references to it from a root.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"
#include "tools/heap/heap_graph.h"

namespace startrail {

struct PathStep {
  Node node;
  std::string via;  // the kind of root, or the field or index in the step before
};

// The shortest paths from node 0.
struct PathTree {
  BigVector<Node> parent;  // kNoNode where none leads
  BigVector<Node> order;   // the nodes that they lead to, nearest first, without node 0
};

// Stops at the first goal.
PathTree FindShortestPaths(const Digraph& graph, const std::function<bool(Node)>& is_goal);

// The roots that are not null with their nodes: first those outside stacks, and then those in
// frames, the outermost first.
std::vector<std::pair<const HeapRoot*, Node>> RootsByAge(const HeapOutline& outline,
                                                         const Digraph& graph);
// Like the shortest paths, but one starts in a frame only if none starts further out. So they do
// not depend on where the threads happen to stand.
PathTree FindLastingPaths(const HeapOutline& outline, const Digraph& graph);

// Fills in `via` along a path that starts at a root.
absl::Status NameSteps(Dump& dump, const HeapGraph& graph, std::vector<PathStep>& path);

// Empty if no root leads to `goal`.
absl::StatusOr<std::vector<PathStep>> FindRootPath(Dump& dump, const HeapGraph& graph, Node goal);

}  // namespace startrail
