// The writer of each format, and what they share.
#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "tools/analyzer/operations/metric_formats.h"

namespace startrail {

std::unique_ptr<MetricWriter> NewTextWriter(std::ostream& out);
std::unique_ptr<MetricWriter> NewJsonWriter(std::ostream& out);
std::unique_ptr<MetricWriter> NewCsvWriter(std::ostream& out);
std::unique_ptr<MetricWriter> NewXmlWriter(std::ostream& out);

using Bins = std::vector<Bin>;

// The shortest decimal that reads back as the same double.
std::string Exact(const Ratio& ratio, const char* undefined);
// Not for bins.
std::string Exact(const MetricValue& value, const char* undefined);
// The bin's upper one.
std::string Bound(const Bin& bin, const char* none);

}  // namespace startrail
