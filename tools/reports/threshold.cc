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
    threshold.names_ = {"base.instructions.value", "base.methods.value", "base.objects.value",
                        "base.bytes.value"};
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
  for (const Measure& measure : kMethodMeasures) known.push_back(MethodMeasureName(measure));
  for (const std::string& candidate : known) {
    if (GlobMatches(name, candidate, GlobMode::kIgnoreCase)) names_.push_back(candidate);
  }
  if (!names_.empty()) return absl::OkStatus();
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
  std::vector<const Change*> breaches;
  for (const Change& change : comparison.numbers()) {
    if (change.space != space_ || !named(change.name)) continue;
    measured = true;
    if (IsExceededBy(change)) breaches.push_back(&change);
  }
  if (measured) return breaches;
  return absl::FailedPreconditionError(
      "the threshold " + Quote(text_) + " needs both traces to have " +
      absl::StrJoin(names_, " or ") + "; startrail metrics says what a spec lacks");
}

bool Threshold::IsExceededBy(const Change& change) const {
  const Ratio difference = NumberIn(change.Difference());
  if (!difference || !(*difference > 0 ? limits_growth_ : limits_decline_)) return false;
  // Without a division, growth from zero exceeds every percentage.
  return is_percentage_ ? std::abs(*difference) * 100 > amount_ * *NumberIn(change.before)
                        : std::abs(*difference) > amount_;
}

}  // namespace startrail
