// What keeps a threshold from judging a run. A guard that saw too little must not pass.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/analyzer/operation.h"
#include "tools/reports/comparison.h"
#include "tools/reports/metric_numbers.h"

namespace startrail {

// A run may well allocate nothing, but not run nothing. So objects and classes decide only in a
// trace that shows no code running.
inline bool IsEmptySpace(Space space, const std::vector<MetricNumber>& metrics) {
  std::optional<double> code;
  std::optional<double> others;
  for (const MetricNumber& number : metrics) {
    if (number.space != space || !number.metric.starts_with("base.")) continue;
    const bool is_code =
        number.metric == OwnTotalName(kByBytecodes) || number.metric == OwnTotalName(kByCalls);
    std::optional<double>& sum = is_code ? code : others;
    sum = sum.value_or(0) + NumberIn(number.value).value_or(0);
  }
  return (code ? code : others) == 0;
}

struct BlindSpots {
  std::vector<std::string> gaps;  // in every space
  std::set<Space> empty_spaces;
  uint64_t untraced_in_application = 0;

  // Each reason is unescaped, and follows the trace's name in a sentence.
  std::vector<std::string> For(Space space, const BlindSpots& other_run) const {
    std::vector<std::string> reasons = gaps;
    if (empty_spaces.contains(space)) {
      reasons.push_back("has nothing to measure" +
                        (space == Space::kWhole ? "" : " in " + SpaceName(space)));
    }
    // Code that neither run could trace is outside the comparison, but this would look like a
    // change.
    if (untraced_in_application > other_run.untraced_in_application) {
      reasons.emplace_back("has more untraced application code than the other trace");
    }
    return reasons;
  }
};

// With `only_this_part`, the user knows that other parts are missing.
inline BlindSpots FindBlindSpots(const TraceView& trace, const Coverage& coverage,
                                 const std::vector<MetricNumber>& metrics, bool only_this_part) {
  BlindSpots spots{
      .gaps = {}, .empty_spaces = {}, .untraced_in_application = coverage.untraced_in_application};
  if (!coverage.complete()) spots.gaps.emplace_back("is cut short or damaged");
  if (trace.summary.partial && !only_this_part) spots.gaps.emplace_back("lacks some of its parts");
  for (const auto& [reason, count] : coverage.lost) {
    // No number that diff compares comes from these two.
    if (reason == "heap-dump" || reason == "compilation") continue;
    spots.gaps.push_back("lost events (" + reason + ")");
  }
  if (!coverage.window.empty() && !coverage.window.contains("open")) {
    spots.gaps.emplace_back("has a window that never opened");
  } else if (coverage.selection != Coverage::Selection::kAll) {
    spots.gaps.emplace_back("has a pattern in its spec that matched nothing");
  }
  for (const Space space : kSpaces) {
    if (IsEmptySpace(space, metrics)) spots.empty_spaces.insert(space);
  }
  return spots;
}

}  // namespace startrail
