// A metric is a function of one space's share of the profile. Files in metrics/ register them:
//
//   const RegisterMetric kThrows({"control.throwDensity.value", Unit::kDensity, "athrow",
//                                 {kNeedInstructions}, [](const SpaceProfile& space) {
//     return space.Density(space.Executed(IsThrow));
//   }});
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "spec/option.h"
#include "tools/analyzer/model/needs.h"
#include "tools/analyzer/pipeline/space_profile.h"

namespace startrail {

struct Bin {
  uint64_t from = 0;
  std::optional<uint64_t> to;  // inclusive; nothing for no bound
  Ratio share;
  std::optional<std::string> name = std::nullopt;  // of the one thing in it, from the trace
};

using MetricValue = std::variant<uint64_t, Ratio, std::vector<Bin>>;

enum class Unit : uint8_t {
  kCount,
  kMean,
  kDensity,  // per 1,000 bytecodes
  kShare,    // from 0 to 1
};

struct Metric {
  std::string name;  // category.metric.kind, where the kind is value, percentile or bin
  Unit unit;
  std::string definition;
  std::vector<Need> needs;
  std::function<MetricValue(const SpaceProfile&)> compute;
  std::vector<std::string> uses = {};  // the transformers that fill in its part of the profile
  std::vector<OperationOption> options = {};  // it is unavailable while one has no value
  // It takes more than the preset `metrics`, and a printer's smallest spec does not serve it.
  bool optional = false;
  bool takes_retired = false;  // see RegisterMetric
};

// Its definition, with its unit.
std::string Explain(const Metric& metric);

// By name.
const std::map<std::string, Metric>& Metrics();

struct RegisterMetric {
  // With kRunningTotals, they gather all that they read of a profile's rows in
  // SpaceProfile::Running, or with its other members. A replay may then forget the classes that the
  // JVM has unloaded.
  enum Reads : uint8_t { kWholeProfile, kRunningTotals };

  RegisterMetric(std::initializer_list<Metric> metrics) : RegisterMetric(kWholeProfile, metrics) {}
  RegisterMetric(Reads reads, std::initializer_list<Metric> metrics);
};

struct MetricChoice {
  const Metric* metric = nullptr;
  std::optional<Space> space;
};

// Takes size.run.value, the same with a space in it as size.appRun.value, or either without its
// kind; and a bare name of DaCapo's, such as AOA. The metric is null if there is none.
MetricChoice FindMetric(const std::string& name);

// Of the executed instructions that pass the test.
Metric DensityOf(const char* name, const char* what, const SpaceProfile::InstructionTest& test);

// The share of all executions that a hot set reaches.
inline constexpr double kHotThreshold = 0.9;

// The size of the hot set over the number of items.
inline Ratio HotPercentile(const Weights& weights) {
  return Divide(weights.HotSetSize(), weights.items());
}

// Bin i ends at bounds[i], and one more has no end. `weights` has one for each bin.
std::vector<Bin> MakeBins(uint64_t lowest, std::span<const uint64_t> bounds,
                          std::span<const uint64_t> weights);

}  // namespace startrail
