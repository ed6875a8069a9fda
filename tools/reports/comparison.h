// Pairs the metrics and the methods of two runs.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/reports/metric_numbers.h"

namespace startrail {

using MethodCosts = std::vector<std::pair<Label, Costs>>;

struct RunSummary {
  std::vector<MetricNumber> metrics;
  std::vector<Measure> measures;  // that the methods have
  MethodCosts own;
  // With what they had done outside the space, as in the flat profile. It takes call stacks.
  std::optional<MethodCosts> charged;
};

// One number in both runs.
struct Change {
  std::string name;  // a metric, or one of a method's measures, such as method.calls
  std::string bin;
  Space space = Space::kWhole;
  const Label* method = nullptr;
  TableCell before = {};
  TableCell after = {};
  std::optional<Measure> sum_of = {};  // if it is the sum of that over the methods

  // These give nothing if either side is undefined, or for a share of zero.
  TableCell Difference() const;
  Ratio Relative() const;
};

struct MethodChange {
  Label label;
  std::array<Costs, 2> runs;
};

// Has only what both traces can tell.
class Comparison {
 public:
  Comparison(const RunSummary& before, const RunSummary& after, Space space);

  const std::vector<Measure>& measures() const { return measures_; }
  // Those that changed, the most first.
  const std::vector<MethodChange>& methods() const { return methods_; }
  Change ChangeOf(const MethodChange& method, const Measure& measure) const;
  // The method that did most for a change in a sum, or null.
  const MethodChange* Cause(const Change& change) const;
  // Whether the methods' costs include what they had done outside the space.
  bool charged() const { return charged_; }
  // The charged totals, every metric in every space, and each measure of a method that changed.
  const std::vector<Change>& numbers() const { return numbers_; }

 private:
  void PairMetrics(const RunSummary& before, const RunSummary& after);
  void PairTotals(const MethodCosts& before, const MethodCosts& after);
  void PairMethods(const MethodCosts& before, const MethodCosts& after);

  Space space_;
  bool charged_;
  std::vector<Measure> measures_;
  std::vector<MethodChange> methods_;
  std::vector<Change> numbers_;
};

inline constexpr std::array kMethodMeasures = {kByBytecodes, kByCalls, kByObjects, kByAllocation};

inline std::string MethodMeasureName(const Measure& measure) {
  return "method." + std::string(measure.unit);
}
// The sum over the methods of a space, with what they had done outside it.
inline std::string ChargedTotalName(const Measure& measure) {
  return "charged." + std::string(measure.unit);
}
// The metric that is the sum over the methods of a space, of what they did themselves.
std::string OwnTotalName(const Measure& measure);

// Nothing for an empty cell.
Ratio NumberIn(const TableCell& cell);

}  // namespace startrail
