// Metrics as a table that a person can read at a glance.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/metric_writers.h"
#include "tools/analyzer/operations/readable.h"

namespace startrail {
namespace {

std::string Rounded(const Ratio& ratio, Unit unit) {
  if (!ratio) return "null";
  const double value = unit == Unit::kShare ? *ratio * 100 : *ratio;
  // Something that happened must not look as if it never did.
  const std::string digits =
      value > 0 && value < 0.01 ? absl::StrFormat("%.2g", value) : absl::StrFormat("%.2f", value);
  return unit == Unit::kShare ? digits + "%" : digits;
}

std::string TextCell(const MetricResult& result, Space space, size_t bin) {
  const auto found = result.values.find(space);
  if (found == result.values.end()) return "unavailable";
  const MetricValue& value = found->second;
  if (const auto* count = std::get_if<uint64_t>(&value)) return WithSeparators(*count);
  const auto* bins = std::get_if<Bins>(&value);
  return Rounded(bins != nullptr ? (*bins)[bin].share : std::get<Ratio>(value),
                 result.metric->unit);
}

void WriteTextRows(const MetricReport& report, const MetricResult& result, std::ostream& out) {
  const auto write_row = [&](const std::string& label, size_t bin) {
    out << absl::StrFormat("%-45s", label);
    for (const Space space : report.spaces) {
      out << absl::StrFormat(" %17s", TextCell(result, space, bin));
    }
    out << '\n';
  };
  const auto* bins = std::get_if<Bins>(&result.values.begin()->second);
  if (bins == nullptr) return write_row(result.metric->name, 0);
  out << result.metric->name << '\n';
  for (size_t i = 0; i < bins->size(); ++i) {
    const Bin& bin = (*bins)[i];
    const std::string end = !bin.to ? " or more" : " to " + Bound(bin, "");
    write_row(absl::StrCat("  ", bin.from, bin.to == bin.from ? "" : end,
                           bin.name ? " " + EscapeText(*bin.name) : ""),
              i);
  }
}

class TextWriter : public MetricWriter {
 public:
  explicit TextWriter(std::ostream& out) : out_(out) {}

  void WriteInterval(const MetricReport& report, const Interval& interval) override {
    has_intervals_ = true;
    out_ << "Interval " << interval.number << ": " << WithSeparators(interval.start) << " to "
         << WithSeparators(interval.end) << ' ' << interval.unit << "\n\n";
    WriteTable(report);
    out_ << '\n';
  }

  void Finish(const MetricReport& report) override {
    if (has_intervals_) out_ << "The whole run\n\n";
    if (!report.complete) out_ << "Incomplete: the trace is cut short or damaged.\n\n";
    WriteTable(report);
    std::map<std::string, std::vector<std::string>> unavailable;
    for (const MetricResult& result : report.results) {
      if (!result.unavailable.empty())
        unavailable[result.unavailable].push_back(result.metric->name);
    }
    for (const auto& [reason, names] : unavailable) {
      out_ << "\nunavailable, " << reason << "\n  " << absl::StrJoin(names, "\n  ") << '\n';
    }
  }

 private:
  void WriteTable(const MetricReport& report) {
    out_ << absl::StrFormat("%-45s", "metric");
    for (const Space space : report.spaces) out_ << absl::StrFormat(" %17s", SpaceName(space));
    out_ << '\n';
    std::string category;
    for (const MetricResult& result : report.results) {
      if (result.values.empty()) continue;
      const std::string own_category = NameParts(*result.metric)[0];
      if (own_category != category) out_ << '\n';
      category = own_category;
      WriteTextRows(report, result, out_);
    }
  }

  std::ostream& out_;
  bool has_intervals_ = false;
};

}  // namespace

std::unique_ptr<MetricWriter> NewTextWriter(std::ostream& out) {
  return std::make_unique<TextWriter>(out);
}

}  // namespace startrail
