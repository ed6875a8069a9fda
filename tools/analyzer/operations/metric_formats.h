// Writes metrics for people and for other programs. docs/metrics.md describes each format.
#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tools/analyzer/operations/metrics_operation.h"

namespace startrail {

// Writes each interval as it ends, and then the whole run.
class MetricWriter {
 public:
  static std::vector<std::string> Formats() { return {"text", "json", "csv", "xml"}; }
  static std::unique_ptr<MetricWriter> Create(const std::string& format, std::ostream& out);
  explicit MetricWriter(std::ostream& out) : out_(out) {}
  virtual ~MetricWriter() = default;

  virtual void WriteInterval(const MetricReport& report, const Interval& interval) = 0;
  virtual void Finish(const MetricReport& report) = 0;

 protected:
  std::ostream& out_;
  bool has_intervals_ = false;
};

inline void WriteMetrics(const std::string& format, const MetricReport& report, std::ostream& out) {
  MetricWriter::Create(format, out)->Finish(report);
}

// The XSL sheet that turns the XML into a page.
std::string_view MetricsStylesheet();

// A number with all its digits, null, or a list of bins, on one line.
std::string ToJson(const MetricValue& value);

}  // namespace startrail
