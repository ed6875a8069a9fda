// Finds what holds most of a heap. docs/heap.md has the rule.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/heap/retention.h"

namespace startrail {

struct Suspect {
  // Keeps all of it alive. kRootNode for instances of one class that no one object holds.
  Node holder = kRootNode;
  // The class of which the holder keeps most, directly; kNoNode if it stands for itself.
  uint32_t member_type = kNoNode;
  std::vector<Node> apart = {};  // large objects that the holder keeps, and that count elsewhere
  uint64_t bytes = 0;
};

class Suspects {
 public:
  static constexpr uint64_t kLeastPercent = 5;
  static constexpr uint8_t kNone = UINT8_MAX;

  // The arguments must outlive this.
  Suspects(const HeapGraph& graph, const Retention& retention);

  // No object counts for two, so they are 20 at most.
  const std::vector<Suspect>& all() const { return all_; }
  // The one that the object counts for, or kNone.
  uint8_t Of(Node node) const { return of_[node]; }
  // Whether it is one of the objects that the suspect's path leads to.
  bool IsMember(size_t suspect, Node node) const;

 private:
  class Search;

  void AssignObjects();

  const HeapGraph& graph_;
  const Retention& retention_;
  std::vector<Suspect> all_;
  BigVector<uint8_t> of_;
};

}  // namespace startrail
