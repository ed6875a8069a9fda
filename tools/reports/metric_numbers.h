// All metrics as plain numbers, to compare or to store.
#pragma once

#include <string>
#include <vector>

#include "tools/analyzer/operations/metrics_operation.h"
#include "tools/table/table.h"

namespace startrail {

inline std::string NameOfBin(const Bin& bin) {
  if (bin.name) return *bin.name;
  const std::string from = std::to_string(bin.from);
  if (!bin.to) return from + "+";
  return *bin.to == bin.from ? from : from + "-" + std::to_string(*bin.to);
}

struct MetricNumber {
  Space space = Space::kWhole;
  std::string metric;
  std::string bin;  // such as 9-16 or 3+; empty unless the metric has bins
  TableCell value;  // empty for a ratio over zero
};

// Those that are available.
inline std::vector<MetricNumber> NumbersOf(const MetricReport& report) {
  std::vector<MetricNumber> numbers;
  for (const MetricResult& result : report.results) {
    const std::string& name = result.metric->name;
    for (const auto& [space, value] : result.values) {
      if (const auto* count = std::get_if<uint64_t>(&value)) {
        numbers.push_back({space, name, "", CellOf(*count)});
      } else if (const auto* ratio = std::get_if<Ratio>(&value)) {
        numbers.push_back({space, name, "", CellOf(*ratio)});
      } else {
        for (const Bin& bin : std::get<std::vector<Bin>>(value)) {
          numbers.push_back({space, name, NameOfBin(bin), CellOf(bin.share)});
        }
      }
    }
  }
  return numbers;
}

}  // namespace startrail
