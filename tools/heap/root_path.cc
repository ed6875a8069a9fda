#include "tools/heap/root_path.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

// By RootKind.
constexpr std::array kRootKindNames = {"JVM",          "JNI global", "JNI local", "local variable",
                                       "system class", "monitor",    "thread"};

std::string DescribeRoot(const Dump& dump, ObjectId object) {
  const HeapRoot* root = nullptr;
  for (const HeapRoot& candidate : dump.outline().roots) {
    if (candidate.object != object) continue;
    if (root == nullptr || root->kind == RootKind::kOther) root = &candidate;
  }
  if (root == nullptr) return "root";
  std::string text = absl::StrCat("root: ", kRootKindNames.at(static_cast<size_t>(root->kind)));
  if (root->thread == 0) return text;
  const HeapThread& thread = dump.outline().threads[root->thread - 1];
  if (root->frame != 0) {
    const HeapFrame& frame = thread.frames[root->frame - 1];
    const HeapClass* owner = dump.classes().Find(frame.class_id);
    absl::StrAppend(&text, " in ", owner == nullptr ? "" : owner->name + ".", frame.method);
    if (frame.line > 0) absl::StrAppend(&text, " (", frame.source_file, ":", frame.line, ")");
  }
  if (root->kind != RootKind::kThread) text += ", thread";
  if (thread.name.empty()) return absl::StrCat(text, " ", root->thread);
  return absl::StrCat(text, " \"", thread.name, "\"");
}

// From 1 for a thread's outermost frame; 0 outside stacks.
size_t DepthOf(const HeapOutline& outline, const HeapRoot& root) {
  if (root.thread == 0 || root.frame == 0) return 0;
  return outline.threads[root.thread - 1].frames.size() - root.frame + 1;
}

std::string DescribeClassEdge(const HeapClass& type, ObjectId target) {
  for (const StaticField& field : type.statics) {
    if (field.type != BasicType::kObject || ObjectId{field.value} != target) continue;
    return field.name.starts_with('<') ? field.name : "static " + field.name;
  }
  return type.super == target ? "<super>" : "<loader>";
}

// The graph keeps no field names, so the few that a path needs are read from the dump again.
class EdgeNamer final : public ObjectVisitor {
 public:
  EdgeNamer(const ClassTable& classes, const HeapGraph& graph, std::vector<PathStep>& path)
      : classes_(classes), graph_(graph) {
    for (size_t i = 1; i < path.size(); ++i) {
      if (const HeapClass* type = graph.AsClass(path[i - 1].node)) {
        path[i].via = DescribeClassEdge(*type, graph.ids()[path[i].node]);
      } else {
        path[i].via = "<class>";
        step_after_[graph.ids()[path[i - 1].node]] = &path[i];
      }
    }
  }

  void OnObject(const HeapObject& object) override {
    const auto found = step_after_.find(object.id);
    step_ = found == step_after_.end() ? nullptr : found->second;
    if (step_ != nullptr) type_ = classes_.Find(object.class_id);
  }

  void OnReference(uint32_t slot, ObjectId target) override {
    if (step_ == nullptr || type_ == nullptr || target != graph_.ids()[step_->node]) return;
    if (slot == ReferentSlot(classes_, *type_)) {
      step_->via = ".referent (not strong)";
      return;  // a strong field may hold the same object
    }
    if (ElementType(type_->name)) {
      step_->via = absl::StrCat("[", slot, "]");
    } else {
      const InstanceField* field = classes_.FieldAt(*type_, slot);
      step_->via = field != nullptr ? "." + field->name : absl::StrCat("<field ", slot, ">");
    }
    step_ = nullptr;
  }

 private:
  const ClassTable& classes_;
  const HeapGraph& graph_;
  absl::flat_hash_map<ObjectId, PathStep*> step_after_;
  PathStep* step_ = nullptr;
  const HeapClass* type_ = nullptr;
};

}  // namespace

PathTree FindShortestPaths(const Digraph& graph, const std::function<bool(Node)>& is_goal) {
  PathTree tree{BigVector<Node>(graph.size(), kNoNode), {}};
  tree.parent[kRootNode] = kRootNode;
  for (size_t done = 0; done <= tree.order.size(); ++done) {
    const Node node = done == 0 ? kRootNode : tree.order[done - 1];
    for (const Node target : graph.Successors(node)) {
      if (tree.parent[target] != kNoNode) continue;
      tree.parent[target] = node;
      tree.order.push_back(target);
      if (is_goal(target)) return tree;
    }
  }
  return tree;
}

std::vector<std::pair<const HeapRoot*, Node>> RootsByAge(const HeapOutline& outline,
                                                         const Digraph& graph) {
  std::vector<std::pair<const HeapRoot*, Node>> roots;
  for (const HeapRoot& root : outline.roots) {
    if (root.object != ObjectId::kNone)
      roots.emplace_back(&root, graph.Successors(kRootNode)[roots.size()]);
  }
  std::ranges::stable_sort(roots, {},
                           [&](const auto& root) { return DepthOf(outline, *root.first); });
  return roots;
}

PathTree FindLastingPaths(const HeapOutline& outline, const Digraph& graph) {
  PathTree tree{BigVector<Node>(graph.size(), kNoNode), {}};
  tree.parent[kRootNode] = kRootNode;
  const auto reach = [&](Node node, Node from) {
    if (tree.parent[node] != kNoNode) return;
    tree.parent[node] = from;
    tree.order.push_back(node);
  };
  size_t done = 0;
  const auto spread = [&] {
    for (; done < tree.order.size(); ++done) {
      for (const Node target : graph.Successors(tree.order[done])) reach(target, tree.order[done]);
    }
  };
  size_t depth = 0;
  for (const auto& [root, node] : RootsByAge(outline, graph)) {
    if (std::exchange(depth, DepthOf(outline, *root)) != DepthOf(outline, *root)) spread();
    reach(node, kRootNode);
  }
  spread();
  return tree;
}

absl::Status NameSteps(Dump& dump, const HeapGraph& graph, std::vector<PathStep>& path) {
  path.front().via = DescribeRoot(dump, graph.ids()[path.front().node]);
  EdgeNamer namer(dump.classes(), graph, path);
  return dump.Visit(namer);
}

absl::StatusOr<std::vector<PathStep>> FindRootPath(Dump& dump, const HeapGraph& graph, Node goal) {
  const PathTree tree = FindShortestPaths(graph.edges(), [&](Node node) { return node == goal; });
  std::vector<PathStep> path;
  if (tree.parent[goal] == kNoNode) return path;
  for (Node node = goal; node != kRootNode; node = tree.parent[node]) path.push_back({node, ""});
  std::reverse(path.begin(), path.end());
  if (absl::Status status = NameSteps(dump, graph, path); !status.ok()) return status;
  return path;
}

}  // namespace startrail
