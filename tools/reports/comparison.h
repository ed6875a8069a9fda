// Pairs the metrics and the methods of two runs.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "tools/profiles/costs.h"
#include "tools/profiles/labels.h"
#include "tools/reports/metric_numbers.h"

namespace startrail {

struct RunSummary {
  std::vector<MetricNumber> metrics;
  std::vector<Measure> measures;  // that the methods have
  std::vector<std::pair<Label, Costs>> methods;
};

// One number in both runs.
struct Change {
  std::string name;  // a metric, or one of a method's measures, such as method.calls
  std::string bin;
  Space space = Space::kWhole;
  const Label* method = nullptr;
  SheetCell before = {};
  SheetCell after = {};

  // These give nothing if either side is undefined, or for a share of zero.
  SheetCell Difference() const;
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
  // Every metric in every space, and then each measure of a method that changed.
  const std::vector<Change>& numbers() const { return numbers_; }

 private:
  void PairMetrics(const RunSummary& before, const RunSummary& after);
  void PairMethods(const RunSummary& before, const RunSummary& after);

  Space space_;
  std::vector<Measure> measures_;
  std::vector<MethodChange> methods_;
  std::vector<Change> numbers_;
};

inline constexpr std::array kMethodMeasures = {kByBytecodes, kByCalls, kByObjects, kByAllocation};

inline std::string MethodMeasureName(const Measure& measure) {
  return "method." + std::string(measure.unit);
}

// Nothing for an empty cell.
Ratio NumberIn(const SheetCell& cell);

}  // namespace startrail
