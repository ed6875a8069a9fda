// startrail report methods
#include <algorithm>
#include <optional>

#include "tools/analyses/own_costs.h"
#include "tools/reports/profile_arguments.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

class HotMethods : public Report {
  void Declare(Arguments& arguments) override {
    by_.Declare(arguments);
    merge_.Declare(arguments);
  }

  std::vector<Need> events() const override { return by_.events(); }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    absl::Status status = by_.Choose(schema, {.of_profile = true});
    if (status.ok()) analysis.UseProfile();
    return status;
  }

  bool TakesRetired() const override { return true; }
  void Add(const Program& program, const Profile& profile) override {
    if (!labels_) labels_.emplace(program, merge_.AddedTo(rule()));
    costs_ = OwnCosts(profile, *labels_, std::move(costs_));
    labels_->ForgetIds();
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    Add(trace.program, profile);
    const Labels& labels = *labels_;
    const std::vector<Costs>& costs = costs_;
    const auto weight = [&](Labels::Id id) { return by_->Of(costs[id]); };
    std::vector<Labels::Id> rows;
    uint64_t whole = 0;
    for (Labels::Id id = 1; id < costs.size(); ++id) {
      if (costs[id] != Costs()) rows.push_back(id);
      whole += weight(id);
    }
    std::ranges::sort(rows, {},
                      [&](Labels::Id id) { return HeaviestFirst(*by_, costs[id], labels[id]); });

    TableBuilder<Labels::Id> table("Hot code, of " + AmountWithUnit(*by_, whole), rows);
    for (const Measure& measure : by_.available()) {
      table.Count(ColumnOf(measure), [&](Labels::Id id) { return measure.Of(costs[id]); });
      if (measure == *by_) table.Shares(weight, whole);
    }
    table.Name(merge_.kind(), [&](Labels::Id id) { return labels[id]; });
    return table.Build();
  }

  absl::Status CheckFilters(const Program& /*program*/, const Table& table) const override {
    return CheckWorkIn(rule().space, !table.rows.empty());
  }

  MeasureArgument by_{{kByBytecodes, kByCalls, kByAllocation, kByObjects}};
  MergeArgument merge_;
  std::optional<Labels> labels_;
  std::vector<Costs> costs_;  // by label
};

const RegisterReport<HotMethods> kMethods("methods", "The hot methods, by what each did itself");

}  // namespace
}  // namespace startrail
