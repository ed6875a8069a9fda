// Which object keeps which alive, in 20 bytes an object and 4 a reference.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/digraph.h"
#include "tools/heap/dump.h"

namespace startrail {

// Node 0 stands for the JVM, and leads to the roots. The outline's classes follow in their order,
// and then the objects in theirs. An instance also leads to its class.
//
// What is strongly reachable is kept alive by strong references alone, so other edges to it lead
// to node 0 instead, as do those to objects that the dump lacks.
class HeapGraph {
 public:
  static constexpr uint64_t kMaxNodes = 2'000'000'000;
  static constexpr uint64_t kMaxEdges = 4'000'000'000;

  // The dump must outlive the graph.
  static absl::StatusOr<HeapGraph> Build(Dump& dump);

  Node size() const { return edges_.size(); }
  const Digraph& edges() const { return edges_; }
  const BigVector<ObjectId>& ids() const { return ids_; }
  uint64_t BytesOf(Node node) const { return uint64_t{words_[node]} * kWordBytes; }
  // Indexes the outline's classes; one past them if the dump lacks the node's class.
  uint32_t TypeOf(Node node) const { return types_[node]; }
  uint32_t type_count() const { return static_cast<uint32_t>(classes_->all().size()) + 1; }
  std::string_view TypeName(uint32_t type) const;
  // The class that a node is the Class object of, or null.
  const HeapClass* AsClass(Node node) const;
  // The node's class, or "class a.b.C" for a Class object.
  std::string Describe(Node node) const;
  // kNoNode if there is none. Takes linear time.
  Node Find(ObjectId id) const;

 private:
  class NodePass;
  class EdgePass;
  static constexpr uint64_t kWordBytes = 8;

  void AddNode(ObjectId id, const HeapClass* type, uint64_t bytes);
  void CutWeakEdges(const std::vector<bool>& weak);

  const ClassTable* classes_ = nullptr;
  BigVector<ObjectId> ids_;
  BigVector<uint32_t> types_;
  BigVector<uint32_t> words_;
  Digraph edges_;
};

// The slot of `referent` if the class extends java.lang.ref.Reference.
std::optional<uint32_t> ReferentSlot(const ClassTable& classes, const HeapClass& type);

}  // namespace startrail
