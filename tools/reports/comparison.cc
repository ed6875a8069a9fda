#include "tools/reports/comparison.h"

#include <algorithm>
#include <tuple>

namespace startrail {
namespace {

// A total of calls has those outside the space too.
uint64_t AmountIn(const Costs& costs, const Measure& measure) {
  return measure.Of(costs) + (measure == kByCalls ? costs.outside_calls : 0);
}

}  // namespace

Ratio NumberIn(const TableCell& cell) {
  if (const auto* count = std::get_if<int64_t>(&cell)) return static_cast<double>(*count);
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  return std::nullopt;
}

TableCell Change::Difference() const {
  const auto* first = std::get_if<int64_t>(&before);
  const auto* second = std::get_if<int64_t>(&after);
  if (first != nullptr && second != nullptr) return *second - *first;
  if (!NumberIn(before) || !NumberIn(after)) return {};
  return *NumberIn(after) - *NumberIn(before);
}

Ratio Change::Relative() const {
  const Ratio difference = NumberIn(Difference());
  if (!difference || *NumberIn(before) == 0) return std::nullopt;
  return *difference / *NumberIn(before);
}

std::string OwnTotalName(const Measure& measure) {
  if (measure == kByBytecodes) return "base.instructions.value";
  if (measure == kByCalls) return "base.methods.value";
  return "base." + std::string(measure.unit) + ".value";
}

Comparison::Comparison(const RunSummary& before, const RunSummary& after, Space space)
    : space_(space), charged_(before.charged && after.charged) {
  for (const Measure& measure : before.measures) {
    if (std::ranges::count(after.measures, measure) != 0) measures_.push_back(measure);
  }
  const MethodCosts& first = charged_ ? *before.charged : before.own;
  const MethodCosts& second = charged_ ? *after.charged : after.own;
  if (charged_) {
    PairTotals(first, second);
    // Before objects and bytes, as the rows go by the measures in this order.
    const auto calls = std::ranges::find(measures_, kByCalls);
    if (calls != measures_.end()) measures_.insert(calls + 1, kByOutsideCalls);
  }
  PairMetrics(before, after);
  PairMethods(first, second);
  for (const MethodChange& method : methods_) {
    for (const Measure& measure : measures_) {
      Change change = ChangeOf(method, measure);
      if (change.before != change.after) numbers_.push_back(std::move(change));
    }
  }
}

Change Comparison::ChangeOf(const MethodChange& method, const Measure& measure) const {
  return {MethodMeasureName(measure),
          "",
          space_,
          &method.label,
          CellOf(measure.Of(method.runs[0])),
          CellOf(measure.Of(method.runs[1]))};
}

const MethodChange* Comparison::Cause(const Change& change) const {
  if (!change.sum_of) return nullptr;
  const double sign = NumberIn(change.Difference()) < 0 ? -1 : 1;
  const auto part = [&](const MethodChange& method) {
    return sign * (static_cast<double>(AmountIn(method.runs[1], *change.sum_of)) -
                   static_cast<double>(AmountIn(method.runs[0], *change.sum_of)));
  };
  const auto most = std::ranges::max_element(methods_, {}, part);
  return most != methods_.end() && part(*most) > 0 ? &*most : nullptr;
}

void Comparison::PairTotals(const MethodCosts& before, const MethodCosts& after) {
  for (const Measure& measure : measures_) {
    const auto total = [&](const MethodCosts& methods) {
      uint64_t sum = 0;
      for (const auto& [label, costs] : methods) sum += AmountIn(costs, measure);
      return CellOf(sum);
    };
    numbers_.push_back(
        {ChargedTotalName(measure), "", space_, nullptr, total(before), total(after), measure});
  }
}

void Comparison::PairMetrics(const RunSummary& before, const RunSummary& after) {
  std::map<std::tuple<Space, std::string, std::string>, TableCell> later;
  for (const MetricNumber& number : after.metrics) {
    later[{number.space, number.metric, number.bin}] = number.value;
  }
  for (const auto& [space, metric, bin, value] : before.metrics) {
    const auto found = later.find({space, metric, bin});
    if (found == later.end()) continue;
    numbers_.push_back({metric, bin, space, nullptr, value, found->second});
    if (charged_ || space != space_) continue;
    for (const Measure& measure : measures_) {
      if (metric == OwnTotalName(measure)) numbers_.back().sum_of = measure;
    }
  }
}

void Comparison::PairMethods(const MethodCosts& before, const MethodCosts& after) {
  std::map<std::string, MethodChange> paired;
  for (const MethodCosts* run : {&before, &after}) {
    for (const auto& [label, costs] : *run) {
      MethodChange& method = paired[KeyOf(label)];
      method.label = label;
      method.runs[run == &before ? 0 : 1] = costs;
    }
  }
  const auto distances = [&](const MethodChange& method) {
    std::array<uint64_t, kMethodMeasures.size() + 1> all{};
    for (size_t i = 0; i < measures_.size(); ++i) {
      const uint64_t first = AmountIn(method.runs[0], measures_[i]);
      const uint64_t second = AmountIn(method.runs[1], measures_[i]);
      all[i] = std::max(first, second) - std::min(first, second);
    }
    return all;
  };
  for (auto& [key, method] : paired) {
    if (std::ranges::max(distances(method)) != 0) methods_.push_back(std::move(method));
  }
  std::ranges::stable_sort(methods_, std::greater(), distances);
}

}  // namespace startrail
