// How much memory an object, or a group of objects, keeps alive.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tools/heap/dominators.h"
#include "tools/heap/heap_graph.h"

namespace startrail {

struct GroupTotals {
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t retained = 0;  // what its members dominate, themselves included, each object once
};

class Retention {
 public:
  // The graph must outlive this.
  explicit Retention(const HeapGraph& graph);

  // An object that no root leads to retains only itself.
  uint64_t RetainedBy(Node node) const { return retained_[node]; }
  // kRootNode if no one object keeps it alive, and kNoNode if no root leads to it.
  Node DominatorOf(Node node) const { return tree_.parent[node]; }
  // `group_of` gives a number below `groups` for every node but node 0.
  std::vector<GroupTotals> Total(size_t groups,
                                 const std::function<uint32_t(Node)>& group_of) const;
  // The `limit` nodes that retain most among the children of `dominator`, largest first.
  std::vector<Node> LargestUnder(Node dominator, uint64_t limit) const;

 private:
  const HeapGraph& graph_;
  DominatorTree tree_;
  BigVector<uint64_t> retained_;
};

}  // namespace startrail
