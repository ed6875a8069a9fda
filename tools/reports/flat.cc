// startrail report flat
#include "tools/reports/graph_report.h"

namespace startrail {
namespace {

class FlatProfile : public GraphReport {
  void Declare(Arguments& arguments) override {
    GraphReport::Declare(arguments);
    arguments.AddChoice("--sort", sort_, {"self", "total"}, "Sort without or with the callees");
  }

  Table Tabulate(const TraceView& /*trace*/, const Profile& /*profile*/) override {
    using Node = CallGraph::Node;
    const std::vector<Node>& nodes = graph().nodes();
    const auto self = [&](Labels::Id id) { return by().Of(nodes[id].self); };
    const auto total = [&](Labels::Id id) { return by().Of(nodes[id].total); };
    const auto calls = [&](Labels::Id id) { return nodes[id].self.calls; };
    const std::string unit = ColumnOf(by());

    TableBuilder<Labels::Id> table(
        "Flat profile, of " + AmountWithUnit(by(), whole()),
        graph().Ranked(by(), sort_ == "self" ? &Node::self : &Node::total));
    table.Count("self_" + unit, self);
    table.Shares(self, whole());
    table.Count("total_" + unit, total);
    table.Share("total_share", [&](Labels::Id id) { return Divide(total(id), whole()); });
    table.Count("calls", calls);
    table.Add({"mean_" + unit, by() == kByTime ? TableColumn::kNanos : TableColumn::kCount},
              [&](Labels::Id id) {
                if (calls(id) == 0) return TableCell();
                return CellOf((by().Of(nodes[id].in_calls) + calls(id) / 2) / calls(id));
              });
    for (const Measure& other : measures()) {
      if (other == by() || other == kByCalls) continue;
      table.Add({"self_" + ColumnOf(other), TableColumn::kCount, TableColumn::kPrograms},
                [&](Labels::Id id) { return CellOf(other.Of(nodes[id].self)); });
      table.Add({"total_" + ColumnOf(other), TableColumn::kCount, TableColumn::kPrograms},
                [&](Labels::Id id) { return CellOf(other.Of(nodes[id].total)); });
    }
    if (rule().space != Space::kWhole) {
      table.Add({ColumnOf(kByOutsideCalls), TableColumn::kCount,
                 by() == kByCalls ? TableColumn::kEveryone : TableColumn::kPrograms},
                [&](Labels::Id id) { return CellOf(nodes[id].self.outside_calls); });
    }
    table.Name(merged(), [&](Labels::Id id) { return graph().labels()[id]; });
    return table.Build();
  }

  std::string sort_ = "self";
};

const RegisterReport<FlatProfile> kFlat("flat", "Each method's own and total cost, as from gprof");

}  // namespace
}  // namespace startrail
