#include "tools/analyzer/pipeline/metric.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"

namespace startrail {
namespace {

std::map<std::string, Metric>& MetricRegistry() {
  static std::map<std::string, Metric> metrics;
  return metrics;
}

const Metric* FindWithAnyKind(const std::string& name) {
  for (const char* kind : {"", ".value", ".bin", ".percentile"}) {
    const auto found = MetricRegistry().find(name + kind);
    if (found != MetricRegistry().end()) return &found->second;
  }
  return nullptr;
}

uint64_t Sum(std::span<const uint64_t> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), uint64_t{0});
}

}  // namespace

const std::map<std::string, Metric>& Metrics() { return MetricRegistry(); }

RegisterMetric::RegisterMetric(Reads reads, std::initializer_list<Metric> metrics) {
  for (Metric metric : metrics) {
    metric.takes_retired = reads == kRunningTotals;
    MetricRegistry().emplace(metric.name, metric);
  }
}

std::string Explain(const Metric& metric) {
  return metric.definition + (metric.unit == Unit::kDensity ? ", per 1,000 bytecodes" : "");
}

MetricChoice FindMetric(const std::string& name) {
  if (const Metric* metric = FindWithAnyKind("dacapo." + name)) return {metric, std::nullopt};
  if (const Metric* metric = FindWithAnyKind(name)) return {metric, std::nullopt};
  const size_t start = name.find('.') + 1;
  for (const Space space : kSpaces) {
    const std::string prefix = SpaceName(space);
    if (name.compare(start, prefix.size(), prefix) != 0) continue;
    std::string rest = name.substr(start + prefix.size());
    if (rest.empty() || !absl::ascii_isupper(rest[0])) break;
    if (const Metric* metric = FindWithAnyKind(name.substr(0, start) + rest))
      return {metric, space};
    rest[0] = absl::ascii_tolower(rest[0]);
    return {FindWithAnyKind(name.substr(0, start) + rest), space};
  }
  return {};
}

Metric DensityOf(const char* name, const char* what, const SpaceProfile::InstructionTest& test) {
  const auto compute = [test](const SpaceProfile& space) {
    return space.Density(space.Executed(test));
  };
  return {name, Unit::kDensity, what, {kNeedInstructions}, compute};
}

std::vector<Bin> MakeBins(uint64_t lowest, std::span<const uint64_t> bounds,
                          std::span<const uint64_t> weights) {
  std::vector<Bin> bins;
  for (size_t i = 0; i < weights.size(); ++i) {
    bins.push_back({i == 0 ? lowest : bounds[i - 1] + 1,
                    i < bounds.size() ? std::optional(bounds[i]) : std::nullopt,
                    Divide(weights[i], Sum(weights))});
  }
  return bins;
}

}  // namespace startrail
