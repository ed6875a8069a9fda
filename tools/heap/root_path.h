// Why an object is alive: the shortest chain of references to it from a root.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"
#include "tools/heap/heap_graph.h"

namespace startrail {

struct PathStep {
  Node node;
  std::string via;  // the kind of root, or the field or index in the step before
};

// From a root to the nearest node that `wanted` accepts; empty if no root leads to any.
absl::StatusOr<std::vector<PathStep>> FindRootPath(Dump& dump, const HeapGraph& graph,
                                                   const std::function<bool(Node)>& wanted);

}  // namespace startrail
