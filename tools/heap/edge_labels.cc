#include "tools/heap/edge_labels.h"

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

namespace startrail {
namespace {

// The graph keeps no fields, so this reads which slot of its parent holds each node.
class SlotReader final : public ObjectVisitor {
 public:
  SlotReader(const HeapGraph& graph, const PathTree& tree, BigVector<uint32_t>& slots)
      : graph_(graph), tree_(tree), slots_(slots), node_(graph.type_count() - 1) {}

  void OnObject(const HeapObject& object) override {
    EndObject();
    ++node_;
    is_array_ = object.length != 0;
  }
  void OnReference(uint32_t slot, ObjectId target) override {
    if (!is_array_ && target != ObjectId::kNone) references_.push_back(slot);
  }

  // A node's edges end with its references, in their order. One to its class may come before them.
  void EndObject() {
    const std::span<const Node> targets =
        node_ < graph_.size() ? graph_.edges().Successors(node_) : std::span<const Node>();
    for (size_t edge = targets.size(); edge-- > 0 && !references_.empty(); references_.pop_back()) {
      if (tree_.parent[targets[edge]] == node_) slots_[targets[edge]] = references_.back();
    }
    references_.clear();
  }

 private:
  const HeapGraph& graph_;
  const PathTree& tree_;
  BigVector<uint32_t>& slots_;
  Node node_;
  bool is_array_ = false;
  std::vector<uint32_t> references_;
};

const HeapFrame& FrameOf(const HeapOutline& outline, const HeapRoot& root) {
  static const auto* const none = new HeapFrame();
  return root.thread == 0 || root.frame == 0
             ? *none
             : outline.threads[root.thread - 1].frames[root.frame - 1];
}

// Gives the nodes that a root or a static field holds the hash of its name.
void HashFirstSteps(const Dump& dump, const HeapGraph& graph, const PathTree& tree,
                    BigVector<uint64_t>& hashes) {
  for (const auto& [root, node] : RootsByAge(dump.outline(), graph.edges())) {
    if (hashes[node] == 0)
      hashes[node] = absl::HashOf(root->kind, FrameOf(dump.outline(), *root).method);
  }
  for (Node node = 1; node < graph.type_count(); ++node) {
    absl::flat_hash_map<ObjectId, std::string_view> names;
    for (const StaticField& field : graph.AsClass(node)->statics) {
      if (field.type == BasicType::kObject) names.try_emplace(ObjectId{field.value}, field.name);
    }
    for (const Node target : graph.edges().Successors(node)) {
      if (tree.parent[target] == node) hashes[target] = absl::HashOf(names[graph.ids()[target]]);
    }
  }
}

}  // namespace

absl::StatusOr<BigVector<uint32_t>> LabelEdges(Dump& dump, const HeapGraph& graph,
                                               const PathTree& tree) {
  BigVector<uint32_t> labels(graph.size(), kNoNode);
  std::map<std::tuple<RootKind, ObjectId, std::string>, uint32_t> kinds_of_root;
  const Node* next_root = graph.edges().Successors(kRootNode).data();
  for (const HeapRoot& root : dump.outline().roots) {
    if (root.object == ObjectId::kNone) continue;
    const HeapFrame& frame = FrameOf(dump.outline(), root);
    const Node node = *next_root++;
    if (tree.parent[node] != kRootNode) continue;
    labels[node] =
        kinds_of_root.try_emplace({root.kind, frame.class_id, frame.method}, kinds_of_root.size())
            .first->second;
  }
  for (Node type = 1; type < graph.type_count(); ++type) {
    uint32_t edge = 0;
    for (const Node target : graph.edges().Successors(type)) {
      if (tree.parent[target] == type) labels[target] = edge++;
    }
  }
  SlotReader reader(graph, tree, labels);
  if (absl::Status status = dump.Visit(reader); !status.ok()) return status;
  reader.EndObject();
  return labels;
}

absl::StatusOr<BigVector<uint64_t>> HashPaths(Dump& dump, const HeapGraph& graph) {
  const PathTree tree = FindLastingPaths(dump.outline(), graph.edges());
  const absl::StatusOr<BigVector<uint32_t>> labels = LabelEdges(dump, graph, tree);
  if (!labels.ok()) return labels.status();
  BigVector<uint64_t> hashes(graph.size());
  HashFirstSteps(dump, graph, tree, hashes);
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint64_t> fields;  // by type and slot
  const auto field_of = [&](uint32_t type, uint32_t slot) {
    const auto [known, is_new] = fields.try_emplace({type, slot});
    if (is_new && slot != kNoNode && type < dump.classes().all().size()) {
      const InstanceField* const field = dump.classes().FieldAt(dump.classes().all()[type], slot);
      if (field != nullptr) known->second = absl::HashOf(field->name);
    }
    return known->second;
  };
  for (const Node node : tree.order) {
    const Node parent = tree.parent[node];
    if (const HeapClass* const type = graph.AsClass(node)) {
      hashes[node] = absl::HashOf(type->name);
      continue;
    }
    const bool is_first = parent == kRootNode || graph.AsClass(parent) != nullptr;
    hashes[node] =
        absl::HashOf(parent == kRootNode ? 0 : hashes[parent], graph.TypeName(graph.TypeOf(node)),
                     is_first ? hashes[node] : field_of(graph.TypeOf(parent), (*labels)[node]));
  }
  return hashes;
}

}  // namespace startrail
