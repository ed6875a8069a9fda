// Where most of a class is held.
//
// Each instance has a path from a root in a PathTree. Paths have the same shape if they start at
// like roots and pass the same classes and fields, whatever their array indexes. A recursive
// structure, such as a list or a tree, counts as one step however deep in it a path goes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/root_path.h"

namespace startrail {

struct Held {
  uint64_t count = 0;
  uint64_t bytes = 0;
};

struct HeaviestPath {
  std::vector<PathStep> steps;  // empty if no root leads to an instance
  std::vector<Held> held;       // for each step, the instances on paths of this shape up to there
  Held total;
};

// The objects to find a path to, and the bytes that each stands for.
struct PathGoals {
  std::function<bool(Node)> has;
  std::function<uint64_t(Node)> bytes;
};

// A path of the shape whose instances have most bytes.
// What only weak or phantom references hold is garbage, and is left out unless there is no other.
absl::StatusOr<HeaviestPath> FindHeaviestPath(Dump& dump, const HeapGraph& graph, PathTree tree,
                                              const PathGoals& goals);

}  // namespace startrail
