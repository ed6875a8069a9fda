#include "tools/heap/heap_graph.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/heap/node_index.h"

namespace startrail {

// Lists the objects, and counts their references.
class HeapGraph::NodePass final : public ObjectVisitor {
 public:
  explicit NodePass(HeapGraph& graph) : graph_(graph) {}

  void OnObject(const HeapObject& object) override {
    ++edges_;
    if (graph_.ids_.size() > kMaxNodes) return;
    graph_.AddNode(object.id, graph_.classes_->Find(object.class_id), object.size);
  }
  void OnReference(uint32_t /*slot*/, ObjectId /*target*/) override { ++edges_; }

  uint64_t edges() const { return edges_; }

 private:
  HeapGraph& graph_;
  uint64_t edges_ = 0;
};

// Turns references into edges, a batch at a time so that the cache misses of lookups overlap.
class HeapGraph::EdgePass final : public ObjectVisitor {
 public:
  EdgePass(HeapGraph& graph, const HeapOutline& outline)
      : graph_(graph), index_(graph.ids_), types_(graph.type_count()) {
    StartNode();
    for (const HeapRoot& root : outline.roots) {
      AddEdge(root.object);
      const HeapClass* type = graph.classes_->Find(root.object);
      if (type != nullptr) types_[graph.classes_->IndexOf(*type)].is_root = true;
    }
    for (const HeapClass& type : outline.classes) {
      types_[graph.classes_->IndexOf(type)].referent = ReferentSlot(*graph.classes_, type);
      StartNode();
      AddEdge(type.super);
      AddEdge(type.loader);
      for (const StaticField& field : type.statics) {
        if (field.type == BasicType::kObject) AddEdge(ObjectId{field.value});
      }
    }
  }

  void OnObject(const HeapObject& object) override {
    const size_t node = graph_.edges_.first_edge.size();
    StartNode();
    // A file that changes between the passes must not lead out of bounds.
    const Type& type = node < graph_.types_.size() ? types_[graph_.types_[node]] : types_.back();
    referent_ = type.referent;
    if (!type.is_root) AddEdge(object.class_id);
  }
  void OnReference(uint32_t slot, ObjectId target) override { AddEdge(target, slot == referent_); }

  // Returns which edges are weak.
  std::vector<bool> Finish() {
    StartNode();
    Resolve();
    return std::move(weak_);
  }

 private:
  struct Type {
    bool is_root = false;  // then an edge from each instance would change nothing
    std::optional<uint32_t> referent;
  };
  static constexpr size_t kBatch = 4096;

  void StartNode() { graph_.edges_.first_edge.push_back(static_cast<uint32_t>(weak_.size())); }

  void AddEdge(ObjectId target, bool weak = false) {
    if (target == ObjectId::kNone) return;
    weak_.push_back(weak);
    batch_.push_back(target);
    if (batch_.size() == kBatch) Resolve();
  }

  void Resolve() {
    for (size_t i = 0; i < batch_.size(); ++i) {
      if (i + NodeIndex::kLookAhead < batch_.size())
        index_.Prefetch(batch_[i + NodeIndex::kLookAhead]);
      graph_.edges_.targets.push_back(index_.Find(batch_[i]));
    }
    batch_.clear();
  }

  HeapGraph& graph_;
  const NodeIndex index_;
  std::vector<Type> types_;
  std::optional<uint32_t> referent_;
  std::vector<ObjectId> batch_;
  std::vector<bool> weak_;
};

absl::StatusOr<HeapGraph> HeapGraph::Build(Dump& dump) {
  HeapGraph graph;
  graph.classes_ = &dump.classes();
  graph.AddNode(ObjectId::kNone, nullptr, 0);
  uint64_t edges = dump.outline().roots.size();
  const HeapClass* class_class = dump.classes().FindBootClass("java.lang.Class");
  for (const HeapClass& type : dump.outline().classes) {
    graph.AddNode(type.id, class_class, type.size);
    edges += 2 + type.statics.size();
  }

  NodePass node_pass(graph);
  if (absl::Status status = dump.Visit(node_pass); !status.ok()) return status;
  edges += node_pass.edges();
  if (graph.ids_.size() > kMaxNodes || edges > kMaxEdges) {
    return absl::ResourceExhaustedError(absl::StrCat("the dump is over the limit of ", kMaxNodes,
                                                     " objects or ", kMaxEdges, " references"));
  }

  graph.edges_.first_edge.reserve(graph.ids_.size() + 1);
  graph.edges_.targets.reserve(edges);
  EdgePass edge_pass(graph, dump.outline());
  if (absl::Status status = dump.Visit(edge_pass); !status.ok()) return status;
  const std::vector<bool> weak = edge_pass.Finish();
  if (graph.size() != graph.ids_.size() || weak.size() > edges) {
    return absl::DataLossError("the dump changed while it was read");
  }
  graph.CutWeakEdges(weak);
  return graph;
}

void HeapGraph::AddNode(ObjectId id, const HeapClass* type, uint64_t bytes) {
  ids_.push_back(id);
  types_.push_back(type == nullptr ? type_count() - 1 : classes_->IndexOf(*type));
  // The largest array that a JVM can make has 16 GB.
  words_.push_back(static_cast<uint32_t>(std::min<uint64_t>(bytes / kWordBytes, kNoNode)));
}

void HeapGraph::CutWeakEdges(const std::vector<bool>& weak) {
  std::vector<bool> strong(size());
  for (BigVector<Node> stack = {kRootNode}; !stack.empty();) {
    const Node node = stack.back();
    stack.pop_back();
    if (strong[node]) continue;
    strong[node] = true;
    for (uint32_t edge = edges_.first_edge[node]; edge < edges_.first_edge[node + 1]; ++edge) {
      const Node target = edges_.targets[edge];
      if (!weak[edge] && !strong[target]) stack.push_back(target);
    }
  }
  for (Node node = 0; node < size(); ++node) {
    for (uint32_t edge = edges_.first_edge[node]; edge < edges_.first_edge[node + 1]; ++edge) {
      Node& target = edges_.targets[edge];
      if ((weak[edge] || !strong[node]) && strong[target]) target = kRootNode;
    }
  }
}

std::string_view HeapGraph::TypeName(uint32_t type) const {
  if (type == type_count() - 1) return "<unknown class>";
  return classes_->all()[type].name;
}

const HeapClass* HeapGraph::AsClass(Node node) const {
  return node != kRootNode && node < type_count() ? &classes_->all()[node - 1] : nullptr;
}

std::string HeapGraph::Describe(Node node) const {
  const HeapClass* type = AsClass(node);
  return type != nullptr ? "class " + type->name : std::string(TypeName(TypeOf(node)));
}

Node HeapGraph::Find(ObjectId id) const {
  const auto found = std::find(ids_.begin() + 1, ids_.end(), id);
  return found == ids_.end() ? kNoNode : static_cast<Node>(found - ids_.begin());
}

std::optional<uint32_t> ReferentSlot(const ClassTable& classes, const HeapClass& type) {
  for (const HeapClass* owner = &type; owner != nullptr; owner = classes.SuperOf(*owner)) {
    if (owner->name != "java.lang.ref.Reference") continue;
    for (const InstanceField& field : owner->fields) {
      if (field.name == "referent") return type.first_slot + field.position;
    }
  }
  return std::nullopt;
}

}  // namespace startrail
