// Metrics as a table that a person can read at a glance.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/units.h"
#include "tools/analyzer/operations/metric_writers.h"
#include "tools/table/table_writer.h"

namespace startrail {
namespace {

std::string TextCell(const MetricResult& result, Space space, size_t bin) {
  const auto found = result.values.find(space);
  if (found == result.values.end()) return "unavailable";
  const MetricValue& value = found->second;
  if (const auto* count = std::get_if<uint64_t>(&value)) return WithSeparators(*count);
  const auto* bins = std::get_if<Bins>(&value);
  const Ratio ratio = bins != nullptr ? (*bins)[bin].share : std::get<Ratio>(value);
  if (!ratio) return "null";
  return result.metric->unit == Unit::kShare ? Rounded(*ratio * 100) + "%" : Rounded(*ratio);
}

void WriteTextRows(const MetricReport& report, const MetricResult& result, TableWriter& table) {
  const auto write_row = [&](const std::string& label, size_t bin) {
    TableRow row = {label};
    for (const Space space : report.spaces) row.emplace_back(TextCell(result, space, bin));
    table.Add(row);
  };
  const auto* bins = std::get_if<Bins>(&result.values.begin()->second);
  if (bins == nullptr) return write_row(result.metric->name, 0);
  table.Add(TableRow{result.metric->name});
  for (size_t i = 0; i < bins->size(); ++i) {
    const Bin& bin = (*bins)[i];
    const std::string end = !bin.to ? " or more" : " to " + Bound(bin, "");
    write_row(absl::StrCat("  ", bin.from, bin.to == bin.from ? "" : end,
                           bin.name ? " " + *bin.name : ""),
              i);
  }
}

class TextWriter : public MetricWriter {
 public:
  using MetricWriter::MetricWriter;

  void WriteInterval(const MetricReport& report, const Interval& interval) override {
    has_intervals_ = true;
    out_ << "Interval " << interval.number << ": " << WithSeparators(interval.start) << " to "
         << WithSeparators(interval.end) << ' ' << interval.unit << "\n\n";
    WriteMetricTable(report);
    out_ << '\n';
  }

  void Finish(const MetricReport& report) override {
    if (has_intervals_) out_ << "The whole run\n\n";
    if (!report.complete) out_ << "Incomplete: the trace is cut short or damaged.\n\n";
    WriteMetricTable(report);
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
  void WriteMetricTable(const MetricReport& report) {
    std::vector<TableColumn> columns = ColumnsNamed({"metric"});
    for (const Space space : report.spaces)
      columns.push_back({SpaceName(space), TableColumn::kReal});
    // Fixed, so that the tables of intervals and of different runs line up.
    std::vector<size_t> widths(columns.size(), 17);
    widths[0] = 45;
    TableWriter table("text", columns, SinkFor(out_), {.widths = widths, .gap = " "});
    std::string category;
    for (const MetricResult& result : report.results) {
      if (result.values.empty()) continue;
      const std::string own_category = result.metric->name.substr(0, result.metric->name.find('.'));
      if (own_category != category) table.Add({});
      category = own_category;
      WriteTextRows(report, result, table);
    }
    table.Finish();
  }
};

}  // namespace

std::unique_ptr<MetricWriter> NewTextWriter(std::ostream& out) {
  return std::make_unique<TextWriter>(out);
}

}  // namespace startrail
