#include "tools/reports/threshold.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "spec/diagnostics.h"
#include "spec/glob.h"

namespace startrail {

absl::StatusOr<Threshold> Threshold::Parse(const std::string& text, Space space) {
  Threshold threshold;
  threshold.text_ = text;
  threshold.space_ = space;
  const std::string packed = absl::StrReplaceAll(text, {{" ", ""}});
  const size_t equals = packed.find('=');
  if (!threshold.ParseAmount(packed.substr(equals + 1))) {
    return absl::InvalidArgumentError(
        "--threshold takes [NAME=]AMOUNT, with an amount such as 2%, 1000, -0.5% or +-0, not " +
        Quote(text));
  }
  if (equals == std::string::npos) {
    threshold.is_plain_ = true;
    for (const Measure& measure : kMethodMeasures) {
      threshold.names_.push_back(OwnTotalName(measure));
      if (space != Space::kWhole) threshold.names_.push_back(ChargedTotalName(measure));
    }
  } else if (absl::Status status = threshold.ParseName(packed.substr(0, equals)); !status.ok()) {
    return status;
  }
  return threshold;
}

absl::Status Threshold::ParseName(const std::string& name) {
  if (const MetricChoice choice = FindMetric(name); choice.metric != nullptr) {
    names_ = {choice.metric->name};
    space_ = choice.space.value_or(space_);
    return absl::OkStatus();
  }
  std::vector<std::string> known;
  for (const auto& [metric_name, metric] : Metrics()) known.push_back(metric_name);
  for (const Measure& measure : kMethodMeasures) {
    known.push_back(MethodMeasureName(measure));
    if (space_ != Space::kWhole) known.push_back(ChargedTotalName(measure));
  }
  if (space_ != Space::kWhole) known.push_back(MethodMeasureName(kByOutsideCalls));
  for (const std::string& candidate : known) {
    if (GlobMatches(name, candidate, GlobMode::kIgnoreCase)) names_.push_back(candidate);
  }
  // In a trace of calls alone, these are all that shows of a dearer use of the library.
  if (space_ != Space::kWhole && names_ == std::vector{MethodMeasureName(kByCalls)}) {
    names_.push_back(MethodMeasureName(kByOutsideCalls));
  }
  if (!names_.empty()) return absl::OkStatus();
  if (name.starts_with("charged.") && space_ == Space::kWhole) {
    return absl::InvalidArgumentError("--threshold " + Quote(name) + " needs --space app or lib");
  }
  const std::vector<std::string_view> views(known.begin(), known.end());
  return absl::NotFoundError("--threshold names no metric " + Quote(name) +
                             SuggestName(name, views));
}

bool Threshold::ParseAmount(std::string amount) {
  absl::StrReplaceAll({{"±", "+-"}}, &amount);
  absl::string_view number = amount;
  const bool plus = absl::ConsumePrefix(&number, "+");
  limits_decline_ = absl::ConsumePrefix(&number, "-");
  limits_growth_ = plus || !limits_decline_;
  is_percentage_ = absl::ConsumeSuffix(&number, "%");
  return !number.empty() && (absl::ascii_isdigit(number[0]) || number[0] == '.') &&
         absl::SimpleAtod(number, &amount_) && std::isfinite(amount_);
}

absl::StatusOr<std::vector<const Change*>> Threshold::Breaches(const Comparison& comparison) const {
  const auto named = [&](const std::string& name) { return std::ranges::count(names_, name) != 0; };
  bool measured = std::ranges::any_of(comparison.measures(), [&](const Measure& measure) {
    return named(MethodMeasureName(measure));
  });
  bool present = false;
  std::vector<const Change*> breaches;
  for (const Change& change : comparison.numbers()) {
    if (change.space != space_ || !named(change.name)) continue;
    present = true;
    measured |= NumberIn(change.Difference()).has_value();
    if (IsExceededBy(change)) breaches.push_back(&change);
  }
  if (measured) return breaches;
  if (present) {
    return absl::FailedPreconditionError("the threshold " + Quote(text_) +
                                         " has nothing to measure: in one trace or both, it is a "
                                         "ratio over zero");
  }
  return absl::FailedPreconditionError(
      "the threshold " + Quote(text_) + " needs both traces to have " +
      absl::StrJoin(names_, " or ") + "; startrail metrics says what a spec lacks");
}

bool Threshold::IsExceededBy(const Change& change) const {
  const Ratio difference = NumberIn(change.Difference());
  if (!difference || !(*difference > 0 ? limits_growth_ : limits_decline_)) return false;
  // The JDK's share varies a little, and two runs of one program must pass a plain threshold of 0.
  constexpr double kJdkNoise = 0.001;
  if (is_plain_ && change.name.starts_with("charged.") &&
      std::abs(*difference) <= kJdkNoise * *NumberIn(change.before)) {
    return false;
  }
  // Without a division, growth from zero exceeds every percentage.
  return is_percentage_ ? std::abs(*difference) * 100 > amount_ * *NumberIn(change.before)
                        : std::abs(*difference) > amount_;
}

}  // namespace startrail
