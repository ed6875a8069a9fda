#include "tools/heap/heaviest_path.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tools/heap/edge_labels.h"

namespace startrail {
namespace {

// How far back along a path a class is looked for, to tell that it recurs.
constexpr uint32_t kLongestCycle = 32;

// The shapes of paths, as a tree in which each comes after its parent. Shape 0 is the empty path.
class Shapes {
 public:
  struct Shape {
    uint32_t parent = 0;
    uint32_t type = kNoNode;  // none for a Class object, which no recursion passes
    bool is_garbage = false;
    Held own = {};
  };

  Shapes(const ClassTable& classes, const HeapGraph& graph, const PathTree& tree)
      : classes_(classes), graph_(graph), is_linked_(graph.type_count()) {
    for (const Node node : tree.order) {
      const Node parent = tree.parent[node];
      if (parent != kRootNode && graph.TypeOf(parent) == graph.TypeOf(node)) {
        is_linked_[graph.TypeOf(node)] = true;
      }
    }
  }

  std::vector<Shape>& all() { return shapes_; }

  // Each Class object has statics of its own, and so a shape of its own.
  uint32_t StepToClass(uint32_t from) { return Add({from, kNoNode, shapes_[from].is_garbage}); }

  uint32_t Step(uint32_t from, uint32_t label, Node node) {
    const uint32_t type = graph_.TypeOf(node);
    const auto [entry, is_new] = steps_.try_emplace({from, label, type});
    if (is_new) entry->second = NewStep(from, label, type);
    return entry->second;
  }

 private:
  uint32_t Add(const Shape& shape) {
    shapes_.push_back(shape);
    return shapes_.size() - 1;
  }

  uint32_t NewStep(uint32_t from, uint32_t label, uint32_t type) {
    if (IsWeak(shapes_[from].type, label)) return Add({from, type, true});
    // The library's collections recur in unrelated places, so only their direct links count.
    const uint32_t reach = IsLibrarys(type) ? 1 : kLongestCycle;
    for (uint32_t above = from, steps = 0; steps < reach; ++steps) {
      if (shapes_[above].type == kNoNode) break;
      if (shapes_[above].type == type) {
        if (shapes_[above].is_garbage == shapes_[from].is_garbage) return above;
        break;
      }
      above = shapes_[above].parent;
    }
    const Shape shape{from, type, shapes_[from].is_garbage};
    if (!is_linked_[type] || shapes_[from].type == kNoNode) return Add(shape);
    // The shortest paths into a list come from both of its ends.
    const auto [entry, is_new] = lists_.try_emplace({from, type});
    if (is_new) entry->second = Add(shape);
    return entry->second;
  }

  const HeapClass* ClassOf(uint32_t type) const {
    return type < classes_.all().size() ? &classes_.all()[type] : nullptr;
  }

  bool IsLibrarys(uint32_t type) const {
    return ClassOf(type) == nullptr || ClassOf(type)->loader == ObjectId::kNone;
  }

  bool IsWeak(uint32_t holder, uint32_t slot) const {
    const HeapClass* type = ClassOf(holder);
    if (type == nullptr || ReferentSlot(classes_, *type) != slot) return false;
    for (; type != nullptr; type = classes_.SuperOf(*type)) {
      if (type->name == "java.lang.ref.WeakReference") return true;
      if (type->name == "java.lang.ref.PhantomReference") return true;
    }
    return false;
  }

  const ClassTable& classes_;
  const HeapGraph& graph_;
  std::vector<bool> is_linked_;  // by type: some instance holds another
  std::vector<Shape> shapes_ = {Shape()};
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> steps_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> lists_;
};

// Of the paths with the shape `goal`, the one through the objects that hold most of them. It goes
// no deeper into a recursive structure than it must.
std::vector<PathStep> ChooseExample(const HeapGraph& graph, const PathTree& tree,
                                    const std::vector<Shapes::Shape>& shapes,
                                    const BigVector<uint32_t>& shape_of, uint32_t goal,
                                    const PathGoals& goals) {
  std::vector<uint32_t> next_shape(shapes.size(), kNoNode);
  for (uint32_t shape = goal; shape != 0; shape = shapes[shape].parent) {
    next_shape[shapes[shape].parent] = shape;
  }
  BigVector<uint64_t> weight(graph.size());
  for (size_t at = tree.order.size(); at-- > 0;) {
    const Node node = tree.order[at];
    if (shape_of[node] == goal) weight[node] += goals.bytes(node) + 1;
    weight[tree.parent[node]] += weight[node];
  }
  std::vector<PathStep> path;
  for (Node node = kRootNode; shape_of[node] != goal;) {
    const auto merit = [&](Node child) {
      const bool leads_there =
          child != kRootNode && tree.parent[child] == node && weight[child] > 0;
      return std::tuple(leads_there, shape_of[child] == next_shape[shape_of[node]], weight[child]);
    };
    node = std::ranges::max(graph.edges().Successors(node), {}, merit);
    path.push_back({node, ""});
  }
  return path;
}

void Add(Held& sum, const Held& more) {
  sum.count += more.count;
  sum.bytes += more.bytes;
}

}  // namespace

absl::StatusOr<HeaviestPath> FindHeaviestPath(Dump& dump, const HeapGraph& graph, PathTree tree,
                                              const PathGoals& goals) {
  const auto& is_instance = goals.has;
  std::vector<bool> on_a_path(graph.size());
  for (size_t at = tree.order.size(); at-- > 0;) {
    const Node node = tree.order[at];
    if (is_instance(node) || on_a_path[node]) on_a_path[node] = on_a_path[tree.parent[node]] = true;
  }
  std::erase_if(tree.order, [&](Node node) { return !on_a_path[node]; });
  if (tree.order.empty()) return HeaviestPath();

  absl::StatusOr<BigVector<uint32_t>> labels = LabelEdges(dump, graph, tree);
  if (!labels.ok()) return labels.status();
  Shapes shapes(dump.classes(), graph, tree);
  BigVector<uint32_t> shape_of(graph.size());
  for (const Node node : tree.order) {
    const uint32_t from = shape_of[tree.parent[node]];
    shape_of[node] = graph.AsClass(node) != nullptr && !is_instance(node)
                         ? shapes.StepToClass(from)
                         : shapes.Step(from, (*labels)[node], node);
    if (is_instance(node)) Add(shapes.all()[shape_of[node]].own, {1, goals.bytes(node)});
  }
  *labels = BigVector<uint32_t>();

  const std::vector<Shapes::Shape>& all = shapes.all();
  const auto heaviest = std::ranges::max_element(all, {}, [](const Shapes::Shape& shape) {
    return std::tuple(shape.own.count > 0, !shape.is_garbage, shape.own.bytes);
  });
  std::vector<Held> held(all.size());
  for (size_t shape = all.size(); shape-- > 1;) {
    if (heaviest->is_garbage || !all[shape].is_garbage) Add(held[shape], all[shape].own);
    Add(held[all[shape].parent], held[shape]);
  }
  HeaviestPath path{
      ChooseExample(graph, tree, all, shape_of, heaviest - all.begin(), goals), {}, held[0]};
  for (const PathStep& step : path.steps) path.held.push_back(held[shape_of[step.node]]);
  if (absl::Status status = NameSteps(dump, graph, path.steps); !status.ok()) return status;
  return path;
}

}  // namespace startrail
