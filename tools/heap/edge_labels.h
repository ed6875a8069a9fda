// How each object is held by its parent on a path from a root.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "tools/heap/root_path.h"

namespace startrail {

// For each node, a number that tells apart the ways in which one parent can hold it: an instance's
// slot, or kNoNode for an array's element.
absl::StatusOr<BigVector<uint32_t>> LabelEdges(Dump& dump, const HeapGraph& graph,
                                               const PathTree& tree);

// For each node, a hash of the names along its lasting path, from the last class or the root on,
// without array indexes. Ids do not last from one dump to the next, but this does. 0 where no path
// leads.
absl::StatusOr<BigVector<uint64_t>> HashPaths(Dump& dump, const HeapGraph& graph);

}  // namespace startrail
