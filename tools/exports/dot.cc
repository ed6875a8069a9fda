// startrail export dot: the call graph, for Graphviz.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/utf8.h"
#include "tools/analyses/call_graph.h"
#include "tools/analyses/may_calls.h"
#include "tools/analyzer/escape.h"
#include "tools/exports/exporter.h"
#include "tools/reports/profile_arguments.h"
#include "tools/reports/table_builder.h"

namespace startrail {
namespace {

// For the inside of a quoted label, in which Graphviz reads both backslashes and HTML entities. It
// refuses very long strings, so a name is cut short.
std::string DotText(std::string_view name) {
  constexpr size_t kMaxBytes = 200;
  const size_t size = CutToBytes(name, kMaxBytes).size();
  return absl::StrReplaceAll(EscapeText(name.substr(0, size)),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}}) +
         (size < name.size() ? "..." : "");
}

// A method takes two lines, to keep its box narrow.
std::string DotName(const Label& label) {
  if (label.method.empty()) return DotText(label.name);
  return DotText(label.class_name) + "\\n" +
         DotText(label.name.substr(label.class_name.size() + 1));
}

class DotExporter : public Exporter {
  Traits traits() const override { return {.smaller = "--max-nodes or --merge class"}; }

  void Declare(Arguments& arguments) override {
    by_.Declare(arguments);
    merge_.Declare(arguments);
    spaces_.Declare(arguments);
    arguments.Add("--max-nodes", max_nodes_, "Keep those with the largest totals; 0 for all");
    arguments.Add("--min-share", min_share_text_, "Drop nodes and edges with a smaller total");
    arguments.Add("--may-call", may_call_,
                  "Add, dashed, calls that the code allows but never made");
  }

  absl::Status Resolve() override {
    if (max_nodes_ == 0) max_nodes_ = UINT64_MAX;
    return ParsePercentage("--min-share", min_share_text_, min_share_);
  }

  std::vector<Need> events() const override { return by_.events(); }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& /*out*/) override {
    absl::Status status = CheckCallStacks(schema);
    status.Update(by_.Choose(schema));
    rule_ = {merge_.kind(), spaces_.space(), spaces_.rule()};
    graph_ = &analysis.Use<CallGraph>(rule_);
    if (may_call_) retired_ = &analysis.Use<DistinctClasses>();
    return status;
  }

  bool TakesRetired() const override { return true; }

  absl::Status Finish(const TraceView& trace, const Profile& /*profile*/,
                      ExportOutput& out) override {
    std::vector<Labels::Id> kept = graph_->Ranked(*by_, &CallGraph::Node::total);
    if (absl::Status status = CheckWorkIn(rule_.space, !kept.empty()); !status.ok()) return status;
    const size_t all = kept.size();
    std::erase_if(kept,
                  [&](Labels::Id id) { return Share(graph_->nodes()[id].total) < min_share_; });
    kept.resize(std::min(kept.size(), max_nodes_));
    ranks_.assign(graph_->labels().size(), 0);
    for (size_t i = 0; i < kept.size(); ++i) ranks_[kept[i]] = i + 1;

    std::string title = AmountWithUnit(*by_, by_->Of(graph_->whole()));
    if (kept.size() < all) {
      const std::string part = absl::StrCat("the heaviest ", kept.size(), " of ", all, " nodes");
      out.Note("the graph has " + part + "; see --max-nodes and --min-share");
      title += ", " + part;
    }
    out.Write(absl::StrCat("digraph calls {\n  graph [label=\"", title,
                           "\", labelloc=t, fontname=Helvetica];\n"
                           "  node [shape=box, style=filled, fontname=Helvetica, fontsize=10];\n"
                           "  edge [fontname=Helvetica, fontsize=9];\n"));
    for (const Labels::Id id : kept) WriteNode(id, out);
    WriteEdges(out);
    if (may_call_) WriteMayCalls(trace.program, out);
    out.Write("}\n");
    return absl::OkStatus();
  }

  double Share(const Costs& costs) const {
    return Divide(by_->Of(costs), by_->Of(graph_->whole())).value_or(0);
  }

  // The more a node spends itself, the deeper its colour. The library's is blue.
  void WriteNode(Labels::Id id, ExportOutput& out) const {
    const CallGraph::Node& node = graph_->nodes()[id];
    const Label& label = graph_->labels()[id];
    out.Write(absl::StrFormat(
        "  n%d [label=\"%s\\n%s total, %s self\\n%s\", fillcolor=\"%s %.2f 1\"];\n", ranks_[id],
        DotName(label), ReadableShare(Share(node.total)), ReadableShare(Share(node.self)),
        AmountWithUnit(kByCalls, node.self.calls), label.library ? "0.58" : "0.08",
        0.08 + 0.62 * std::sqrt(Share(node.self))));
  }

  void WriteEdges(ExportOutput& out) const {
    std::map<std::pair<size_t, size_t>, const CallGraph::Edge*> edges;
    for (const CallGraph::Edge& edge : graph_->edges()) {
      if (ranks_[edge.caller] == 0 || ranks_[edge.callee] == 0) continue;
      if (Share(edge.total) >= min_share_)
        edges[{ranks_[edge.caller], ranks_[edge.callee]}] = &edge;
    }
    for (const auto& [ends, edge] : edges) {
      out.Write(absl::StrFormat("  n%d -> n%d [label=\" %s\", penwidth=%.1f];\n", ends.first,
                                ends.second, ReadableAmount(kByCalls, edge->calls),
                                1 + 4 * Share(edge->total)));
    }
  }

  // From the nodes of the graph to each other, and to code that never ran.
  void WriteMayCalls(const Program& program, ExportOutput& out) const {
    std::map<std::string, Label> unused;
    std::map<std::string, size_t> numbers;
    std::set<std::pair<size_t, std::string>> edges = FindMayCalls(program, numbers, unused);
    size_t left_out = 0;
    size_t added = 0;
    for (const auto& [caller, callee] : edges) {
      if (!numbers.contains(callee) && added == max_nodes_) {
        ++left_out;
        continue;
      }
      const auto [number, is_new] = numbers.try_emplace(callee, ranks_.size() + added);
      if (is_new) {
        ++added;
        out.Write(absl::StrFormat(
            "  n%d [label=\"%s\\nnever ran\", style=dashed, color=gray50, fontcolor=gray35];\n",
            number->second, DotName(unused.at(callee))));
      }
      out.Write(
          absl::StrFormat("  n%d -> n%d [style=dashed, color=gray50];\n", caller, number->second));
    }
    if (left_out == 0) return;
    out.Note(absl::StrCat("--max-nodes left out ", left_out, " calls to code that never ran"));
  }

  // Gives each edge as its caller's rank and its callee's key. `numbers` gets the rank of each
  // label that ran, and `unused` the callees that did not.
  std::set<std::pair<size_t, std::string>> FindMayCalls(
      const Program& program, std::map<std::string, size_t>& numbers,
      std::map<std::string, Label>& unused) const {
    const Labels& labels = graph_->labels();
    for (Labels::Id id = 1; id < labels.size(); ++id) numbers[KeyOf(labels[id])] = ranks_[id];
    const auto label_of = [&](const ClassInfo& owner, const MethodInfo& method) {
      return LabelFor(rule_.merge, StableName(owner), method);
    };
    MayCalls may_calls(program, *retired_);
    std::set<std::pair<size_t, const std::vector<MayCall>*>> calls;  // with the caller's rank
    for (const MethodId caller : may_calls.traced()) {
      if (!rule_.spaces.Contains(rule_.space, program.ClassOf(caller))) continue;
      const auto from =
          numbers.find(KeyOf(label_of(program.ClassOf(caller), program.Method(caller))));
      if (from == numbers.end() || from->second == 0) continue;
      for (const auto* targets : may_calls.From(caller)) calls.emplace(from->second, targets);
    }
    std::set<std::pair<size_t, std::string>> edges;
    for (const auto& [caller, targets] : calls) {
      for (const MayCall& target : *targets) {
        if (!rule_.spaces.Contains(rule_.space, target.owner)) continue;
        Label callee = label_of(target.owner, target.method);
        std::string key = KeyOf(callee);
        const auto to = numbers.find(key);
        if (to != numbers.end() && to->second == 0) continue;  // it ran, and was pruned
        if (to == numbers.end()) unused.try_emplace(key, std::move(callee));
        edges.emplace(caller, std::move(key));
      }
    }
    for (const CallGraph::Edge& edge : graph_->edges()) {
      edges.erase({ranks_[edge.caller], KeyOf(labels[edge.callee])});
    }
    return edges;
  }

  MeasureArgument by_;
  MergeArgument merge_;
  uint64_t max_nodes_ = 100;
  std::string min_share_text_ = "0%";
  double min_share_ = 0;
  bool may_call_ = false;
  LabelRule rule_;
  const CallGraph* graph_ = nullptr;
  const DistinctClasses* retired_ = nullptr;
  std::vector<size_t> ranks_;  // by label, from 1; 0 if it is not drawn
};

const RegisterExporter<DotExporter> kDot("dot", "The call graph, for Graphviz");

}  // namespace
}  // namespace startrail
