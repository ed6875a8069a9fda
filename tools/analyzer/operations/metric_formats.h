// Writes metrics for people and for other programs. docs/metrics.md describes each format.
#pragma once

#include <ostream>
#include <string>

#include "tools/analyzer/operations/metrics_operation.h"

namespace startrail {

void WriteMetricsText(const MetricReport& report, std::ostream& out);
void WriteMetricsJson(const MetricReport& report, std::ostream& out);
void WriteMetricsCsv(const MetricReport& report, std::ostream& out);
void WriteMetricsXml(const MetricReport& report, std::ostream& out);

// A number with all its digits, null, or a list of bins, on one line.
std::string ToJson(const MetricValue& value);

}  // namespace startrail
