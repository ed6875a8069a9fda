#include "tools/reports/metric_numbers.h"

namespace startrail {
namespace {

std::string NameOfBin(const Bin& bin) {
  if (bin.name) return *bin.name;
  const std::string from = std::to_string(bin.from);
  if (!bin.to) return from + "+";
  return *bin.to == bin.from ? from : from + "-" + std::to_string(*bin.to);
}

}  // namespace

std::vector<MetricNumber> NumbersOf(const MetricReport& report) {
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
