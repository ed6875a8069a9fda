// Metrics as CSV, with a row for each value or bin.
#include <utility>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/metric_writers.h"

namespace startrail {
namespace {

class CsvWriter : public MetricWriter {
 public:
  using MetricWriter::MetricWriter;

  void WriteInterval(const MetricReport& report, const Interval& interval) override {
    if (!std::exchange(has_intervals_, true)) out_ << "interval,unit,start,end," << kColumns;
    WriteRows(report,
              absl::StrCat(interval.number, ",", std::string(interval.unit), ",", interval.start,
                           ",", interval.end, ","),
              "");
  }

  void Finish(const MetricReport& report) override {
    if (!has_intervals_) out_ << kColumns;
    WriteRows(report, has_intervals_ ? ",,,," : "", report.complete ? "true" : "false");
  }

 private:
  static constexpr const char* kColumns = "space,metric,from,to,value,unavailable,complete\n";

  void WriteRows(const MetricReport& report, const std::string& interval, const char* complete) {
    for (const Space space : report.spaces) {
      for (const MetricResult& result : report.results) {
        const std::string start = interval + SpaceName(space) + "," + result.metric->name;
        const auto found = result.values.find(space);
        if (found == result.values.end()) {
          out_ << start << ",,,," << EscapeCsv(result.unavailable) << ',' << complete << '\n';
        } else if (const auto* bins = std::get_if<Bins>(&found->second)) {
          for (const Bin& bin : *bins) {
            out_ << start << ',' << bin.from << ',' << Bound(bin, "") << ',' << Exact(bin.share, "")
                 << ",," << complete << '\n';
          }
        } else {
          out_ << start << ",,," << Exact(found->second, "") << ",," << complete << '\n';
        }
      }
    }
  }
};

}  // namespace

std::unique_ptr<MetricWriter> NewCsvWriter(std::ostream& out) {
  return std::make_unique<CsvWriter>(out);
}

}  // namespace startrail
