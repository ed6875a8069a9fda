// startrail report flat
#include "tools/reports/graph_report.h"

namespace startrail {
namespace {

class FlatProfile : public GraphReport {
  void Declare(Arguments& arguments) override {
    GraphReport::Declare(arguments);
    arguments.AddChoice("--sort", sort_, {"self", "total"}, "Sort without or with the callees");
  }

  Sheet Tabulate(const TraceView& /*trace*/, const Profile& /*profile*/) override {
    using Node = CallGraph::Node;
    const std::vector<Node>& nodes = graph().nodes();
    const auto self = [&](Labels::Id id) { return by().Of(nodes[id].self); };
    const auto total = [&](Labels::Id id) { return by().Of(nodes[id].total); };
    const auto calls = [&](Labels::Id id) { return nodes[id].self.calls; };
    const std::string unit = ColumnOf(by());

    SheetBuilder<Labels::Id> sheet(
        "Flat profile, of " + AmountWithUnit(by(), whole()),
        graph().Ranked(by(), sort_ == "self" ? &Node::self : &Node::total));
    sheet.Count("self_" + unit, self);
    sheet.Shares(self, whole());
    sheet.Count("total_" + unit, total);
    sheet.Share("total_share", [&](Labels::Id id) { return Divide(total(id), whole()); });
    sheet.Count("calls", calls);
    sheet.Add({"mean_" + unit, by() == kByTime ? SheetColumn::kNanos : SheetColumn::kCount},
              [&](Labels::Id id) {
                if (calls(id) == 0) return SheetCell();
                return CellOf((by().Of(nodes[id].in_calls) + calls(id) / 2) / calls(id));
              });
    for (const Measure& other : measures()) {
      if (other == by() || other == kByCalls) continue;
      sheet.Add({"self_" + ColumnOf(other), SheetColumn::kCount, SheetColumn::kPrograms},
                [&](Labels::Id id) { return CellOf(other.Of(nodes[id].self)); });
      sheet.Add({"total_" + ColumnOf(other), SheetColumn::kCount, SheetColumn::kPrograms},
                [&](Labels::Id id) { return CellOf(other.Of(nodes[id].total)); });
    }
    if (rule().space != Space::kWhole) {
      sheet.Add({ColumnOf(kByOutsideCalls), SheetColumn::kCount,
                 by() == kByCalls ? SheetColumn::kEveryone : SheetColumn::kPrograms},
                [&](Labels::Id id) { return CellOf(nodes[id].self.outside_calls); });
    }
    sheet.Name(merged(), [&](Labels::Id id) { return graph().labels()[id]; });
    return sheet.Build();
  }

  std::string sort_ = "self";
};

const RegisterReport<FlatProfile> kFlat("flat", "Each method's own and total cost, as from gprof");

}  // namespace
}  // namespace startrail
