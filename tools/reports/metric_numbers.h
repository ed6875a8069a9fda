// All metrics as plain numbers, to compare or to store.
#pragma once

#include <string>
#include <vector>

#include "tools/analyzer/operations/metrics_operation.h"
#include "tools/table/table.h"

namespace startrail {

struct MetricNumber {
  Space space = Space::kWhole;
  std::string metric;
  std::string bin;  // such as 9-16 or 3+; empty unless the metric has bins
  TableCell value;  // empty for a ratio over zero
};

// Those that are available.
std::vector<MetricNumber> NumbersOf(const MetricReport& report);

}  // namespace startrail
