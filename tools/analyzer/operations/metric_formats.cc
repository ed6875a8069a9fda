#include "tools/analyzer/operations/metric_formats.h"

#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/operations/metric_writers.h"

namespace startrail {

std::string Exact(const Ratio& ratio, const char* undefined) {
  if (!ratio) return undefined;
  std::array<char, 128> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), *ratio, std::chars_format::fixed).ptr};
}

std::string Exact(const MetricValue& value, const char* undefined) {
  const auto* count = std::get_if<uint64_t>(&value);
  return count != nullptr ? absl::StrCat(*count) : Exact(std::get<Ratio>(value), undefined);
}

std::string Bound(const Bin& bin, const char* none) {
  return bin.to ? absl::StrCat(*bin.to) : none;
}

std::unique_ptr<MetricWriter> MetricWriter::Create(const std::string& format, std::ostream& out) {
  if (format == "json") return NewJsonWriter(out);
  if (format == "csv") return NewCsvWriter(out);
  if (format == "xml") return NewXmlWriter(out);
  return NewTextWriter(out);
}

}  // namespace startrail
