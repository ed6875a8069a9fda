// startrail report callers
#include <algorithm>
#include <ostream>
#include <span>

#include "absl/strings/str_format.h"
#include "base/units.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/model/pattern_matches.h"
#include "tools/reports/graph_report.h"

namespace startrail {
namespace {

// Whether any glob matches the method as name, a.b.C.name or a.b.C.name(I)V, or the label's name.
bool MatchesLabel(PatternMatches& globs, const Label& label) {
  if (label.method.empty()) return globs.Matches({label.name});
  const std::string qualified = label.class_name + "." + label.method;
  return globs.Matches({label.name, label.method, qualified, qualified + label.descriptor});
}

class CallerProfile : public GraphReport {
  using Edge = CallGraph::Edge;

  static constexpr size_t kMaxNeighbours = 10;

  void Declare(Arguments& arguments) override {
    GraphReport::Declare(arguments);
    arguments.Add("--method", globs_,
                  "Only these methods, as name, a.b.C.name or a.b.C.name(I)V; may be repeated");
  }

  Table Tabulate(const TraceView& /*trace*/, const Profile& /*profile*/) override {
    const Labels& labels = graph().labels();
    std::string noun = merged() == LabelKind::kMethod  ? "method"
                       : merged() == LabelKind::kClass ? "class"
                                                       : "package";
    noun += " that ran" + (rule().space == Space::kWhole ? "" : " in " + SpaceName(rule().space));
    PatternMatches globs("--method", noun, globs_, GlobMode::kClassName);
    for (Labels::Id id = 0; id < labels.size(); ++id) {
      chosen_.push_back(id != Labels::kNone && MatchesLabel(globs, labels[id]));
    }
    unmatched_ = globs.Check();
    for (const Edge& edge : graph().edges()) {
      if (chosen_[edge.caller] || chosen_[edge.callee]) edges_.push_back(edge);
    }
    std::ranges::sort(edges_, {}, [&](const Edge& edge) {
      return std::pair(HeaviestFirst(by(), edge.total, labels[edge.caller]),
                       HeaviestFirst(0, labels[edge.callee]));
    });

    TableBuilder<Edge> table("Callers and callees, of " + AmountWithUnit(by(), whole()), edges_);
    table.Count("calls", &Edge::calls);
    for (const Measure& measure : measures()) {
      table.Count("total_" + ColumnOf(measure),
                  [&](const Edge& edge) { return measure.Of(edge.total); });
    }
    table.Name(
        merged(), [&](const Edge& edge) { return labels[edge.caller]; }, "caller_");
    table.Name(
        merged(), [&](const Edge& edge) { return labels[edge.callee]; }, "callee_");
    return table.Build();
  }

  absl::Status CheckFilters(const Program& program, const Table& table) const override {
    return JoinFailures({GraphReport::CheckFilters(program, table), unmatched_});
  }

  // A block for each method, with its callers above it and its callees below.
  void WriteText(const Table& table, uint64_t limit, std::ostream& out) const override {
    std::vector<Labels::Id> methods = graph().Ranked(by(), &CallGraph::Node::total);
    std::erase_if(methods, [&](Labels::Id id) { return !chosen_[id]; });
    out << table.title << (methods.empty() ? ": none\n" : "\n\n");
    if (methods.empty()) return;
    std::vector<std::vector<Edge>> callers(chosen_.size());
    std::vector<std::vector<Edge>> callees(chosen_.size());
    for (const Edge& edge : edges_) {
      callers[edge.callee].push_back(edge);
      callees[edge.caller].push_back(edge);
    }
    WriteLine(out, "share", "total", "self", "calls", "");
    const size_t shown = std::min(methods.size(), limit);
    for (size_t i = 0; i < shown && out; ++i) {
      const Labels::Id id = methods[i];
      const CallGraph::Node& node = graph().nodes()[id];
      const bool in_full = !globs_.empty() || limit == UINT64_MAX;
      out << '\n';
      WriteEdges(out, callers[id], &Edge::caller, in_full);
      WriteLine(out, ReadableShare(Divide(by().Of(node.total), whole())), Amount(node.total),
                Amount(node.self), WithSeparators(node.self.calls), NameOf(id));
      WriteEdges(out, callees[id], &Edge::callee, in_full);
    }
    if (shown < methods.size()) {
      out << "\nand " << WithSeparators(methods.size() - shown) << " more; -n 0 shows all\n";
    }
  }

  void WriteEdges(std::ostream& out, const std::vector<Edge>& edges, Labels::Id Edge::*other,
                  bool in_full) const {
    const std::string indent = other == &Edge::caller ? "  from " : "  to   ";
    const size_t shown = in_full ? edges.size() : std::min(edges.size(), kMaxNeighbours);
    for (const Edge& edge : std::span(edges).first(shown)) {
      WriteLine(out, "", Amount(edge.total), "", WithSeparators(edge.calls),
                indent + NameOf(edge.*other));
    }
    if (shown == edges.size()) return;
    WriteLine(out, "", "", "", "", indent + WithSeparators(edges.size() - shown) + " more");
  }

  void WriteLine(std::ostream& out, const std::string& share, const std::string& total,
                 const std::string& self, const std::string& calls, const std::string& name) const {
    const int width = static_cast<int>(std::max<size_t>(Amount(graph().whole()).size(), 9));
    const int calls_width =
        static_cast<int>(std::max<size_t>(WithSeparators(graph().whole().calls).size(), 5));
    out << absl::StrFormat("%6s  %*s  %*s  %*s", share, width, total, width, self, calls_width,
                           calls)
        << (name.empty() ? "" : "  ") << name << '\n';
  }

  std::string Amount(const Costs& costs) const { return ReadableAmount(by(), by().Of(costs)); }
  std::string NameOf(Labels::Id id) const {
    return id == Labels::kNone ? "(the bottom of a stack)" : EscapeText(graph().labels()[id].name);
  }

  std::vector<std::string> globs_;
  absl::Status unmatched_;
  std::vector<bool> chosen_;  // by label
  std::vector<Edge> edges_;   // of the chosen methods, heaviest first
};

const RegisterReport<CallerProfile> kCallers(
    "callers", "Each method's callers and callees, and what those calls cost");

}  // namespace
}  // namespace startrail
