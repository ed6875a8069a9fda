// What keeps a threshold from judging a run. A guard that saw too little must not pass.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tools/analyzer/operation.h"
#include "tools/reports/metric_numbers.h"

namespace startrail {

struct BlindSpots {
  std::vector<std::string> gaps;  // in every space
  std::set<Space> empty_spaces;
  uint64_t untraced_in_application = 0;

  // Each reason is unescaped, and follows the trace's name in a sentence.
  std::vector<std::string> For(Space space, const BlindSpots& other_run) const;
};

// With `only_this_part`, the user knows that other parts are missing.
BlindSpots FindBlindSpots(const TraceView& trace, const Coverage& coverage,
                          const std::vector<MetricNumber>& metrics, bool only_this_part);

}  // namespace startrail
