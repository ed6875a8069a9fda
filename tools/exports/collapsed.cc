// startrail export collapsed: a line for each call stack, as flame-graph tools read it.
#include <algorithm>
#include <string>
#include <vector>

#include "tools/analyzer/escape.h"
#include "tools/exports/tree_exporter.h"

namespace startrail {
namespace {

class CollapsedExporter : public TreeExporter {
  Traits traits() const override { return {.smaller = kSmaller}; }

  void Adjust(CallTree::Options& options) const override {
    options.by_class = *by() == kByAllocation || *by() == kByObjects;
  }

  void Write(const TraceView& /*trace*/, ExportOutput& out) const override {
    const ContextTree& nodes = tree().shape();
    std::vector<std::string> names;
    names.reserve(tree().labels().size());
    for (Labels::Id id = 0; id < tree().labels().size(); ++id) {
      names.push_back(EscapeTextAnd(tree().labels()[id].name, ";"));
    }
    std::vector<std::vector<uint32_t>> children(nodes.size());
    for (uint32_t i = 1; i < nodes.size(); ++i) children[nodes.parent(i)].push_back(i);

    // Depth first and by name, so that the file does not depend on how threads took turns.
    std::vector<std::pair<uint32_t, size_t>> pending = {
        {0, 0}};  // with its parent's stack's length
    std::string stack;
    while (!pending.empty() && out.ok()) {
      const auto [node, length] = pending.back();
      pending.pop_back();
      stack.resize(length);
      if (node != 0) stack += (length == 0 ? "" : ";") + names[nodes.label(node)];
      const uint64_t weight = by()->Of(tree().costs()[node]);
      if (weight != 0 && IsFrame(node)) {
        out.Write(stack);
        out.Write(" " + std::to_string(weight) + "\n");
      }
      std::ranges::sort(children[node], std::greater(), [&](uint32_t child) -> std::string_view {
        return names[nodes.label(child)];
      });
      for (const uint32_t child : children[node]) pending.emplace_back(child, stack.size());
    }
  }
};

const RegisterExporter<CollapsedExporter> kCollapsed("collapsed", "Call stacks, for flame graphs");

}  // namespace
}  // namespace startrail
