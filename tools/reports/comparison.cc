#include "tools/reports/comparison.h"

#include <algorithm>
#include <tuple>

namespace startrail {

Ratio NumberIn(const SheetCell& cell) {
  if (const auto* count = std::get_if<int64_t>(&cell)) return static_cast<double>(*count);
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  return std::nullopt;
}

SheetCell Change::Difference() const {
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

Comparison::Comparison(const RunSummary& before, const RunSummary& after, Space space)
    : space_(space) {
  for (const Measure& measure : before.measures) {
    if (std::ranges::count(after.measures, measure) != 0) measures_.push_back(measure);
  }
  PairMetrics(before, after);
  PairMethods(before, after);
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

void Comparison::PairMetrics(const RunSummary& before, const RunSummary& after) {
  std::map<std::tuple<Space, std::string, std::string>, SheetCell> later;
  for (const MetricNumber& number : after.metrics) {
    later[{number.space, number.metric, number.bin}] = number.value;
  }
  for (const auto& [space, metric, bin, value] : before.metrics) {
    const auto found = later.find({space, metric, bin});
    if (found != later.end())
      numbers_.push_back({metric, bin, space, nullptr, value, found->second});
  }
}

void Comparison::PairMethods(const RunSummary& before, const RunSummary& after) {
  std::map<std::string, MethodChange> paired;
  for (const RunSummary* run : {&before, &after}) {
    for (const auto& [label, costs] : run->methods) {
      MethodChange& method = paired[KeyOf(label)];
      method.label = label;
      method.runs[run == &before ? 0 : 1] = costs;
    }
  }
  const auto distances = [&](const MethodChange& method) {
    std::array<uint64_t, kMethodMeasures.size()> all{};
    for (size_t i = 0; i < measures_.size(); ++i) {
      const uint64_t first = measures_[i].Of(method.runs[0]);
      const uint64_t second = measures_[i].Of(method.runs[1]);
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
