// Where most of a class is held.
//
// Each instance has a shortest path from a root. Paths have the same shape if they start at like
// roots and pass the same classes and fields, whatever their array indexes. A recursive structure,
// such as a list or a tree, counts as one step however deep in it a path goes.
#pragma once

#include <cstdint>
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

// A path of the shape whose instances have most bytes. `types` marks those of HeapGraph::TypeOf.
// What only weak or phantom references hold is garbage, and is left out unless there is no other.
absl::StatusOr<HeaviestPath> FindHeaviestPath(Dump& dump, const HeapGraph& graph,
                                              const std::vector<bool>& types);

}  // namespace startrail
