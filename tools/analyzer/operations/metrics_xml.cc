// Metrics in *J's XML.
#include <array>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/metric_writers.h"

namespace startrail {
namespace {

const char* XmlType(Unit unit) {
  static constexpr std::array<const char*, 4> kTypes = {"long", "double", "density", "percent"};
  return kTypes[static_cast<size_t>(unit)];
}

void WriteXmlValue(const Metric& metric, const MetricValue& value, std::ostream& out) {
  const std::string indent(12, ' ');
  const char* type = XmlType(metric.unit);
  if (const auto* bins = std::get_if<Bins>(&value)) {
    out << indent << "<bins>\n";
    for (const Bin& bin : *bins) {
      const std::string key =
          bin.to == bin.from ? absl::StrFormat(R"(key_type="int" key="%d")", bin.from)
                             : absl::StrFormat(R"(key_type="range" low_key="%d" high_key="%s")",
                                               bin.from, Bound(bin, "+Inf"));
      const std::string name = bin.name ? " name=\"" + EscapeXml(*bin.name) + '"' : "";
      out << absl::StrFormat("%s  <bin %s%s type=\"%s\">%s</bin>\n", indent, key, name, type,
                             Exact(bin.share, "N/A"));
    }
    out << indent << "</bins>\n";
  } else if (metric.name.ends_with(".percentile")) {
    out << absl::StrFormat("%s<percentile threshold=\"%g\" type=\"%s\">%s</percentile>\n", indent,
                           kHotThreshold, type, Exact(value, "N/A"));
  } else {
    out << absl::StrFormat("%s<value type=\"%s\">%s</value>\n", indent, type, Exact(value, "N/A"));
  }
}

void WriteXmlSpace(const MetricReport& report, Space space, std::ostream& out) {
  // One element holds all kinds of a metric, such as size.hot.value and size.hot.percentile.
  std::map<std::string, std::map<std::string, std::vector<const MetricResult*>>> categories;
  for (const MetricResult& result : report.results) {
    const std::vector<std::string> parts = absl::StrSplit(result.metric->name, '.');
    if (result.values.contains(space)) categories[parts[0]][parts[1]].push_back(&result);
  }
  out << "    <metric-space name=\"" << SpaceName(space) << "\">\n      <metrics>\n";
  for (const auto& [category, metrics] : categories) {
    out << "        <category name=\"" << category << "\">\n";
    for (const auto& [name, kinds] : metrics) {
      out << "          <metric name=\"" << name << "\">\n";
      for (const MetricResult* kind : kinds) {
        WriteXmlValue(*kind->metric, kind->values.at(space), out);
      }
      out << "          </metric>\n";
    }
    out << "        </category>\n";
  }
  out << "      </metrics>\n    </metric-space>\n";
}

// Holds the intervals back, as the root element says whether the trace is complete.
class XmlWriter : public MetricWriter {
 public:
  using MetricWriter::MetricWriter;

  void WriteInterval(const MetricReport& report, const Interval& interval) override {
    intervals_ << "  <sample-space name=\"interval " << interval.number << "\" unit=\""
               << interval.unit << "\" start=\"" << interval.start << "\" end=\"" << interval.end
               << "\">\n";
    for (const Space space : report.spaces) WriteXmlSpace(report, space, intervals_);
    intervals_ << "  </sample-space>\n";
  }

  void Finish(const MetricReport& report) override {
    out_ << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<benchmark name=\""
         << EscapeXml(report.benchmark) << "\" complete=\"" << (report.complete ? "true" : "false")
         << "\">\n";
    for (const bool whole : {true, false}) {
      std::vector<Space> spaces = report.spaces;
      std::erase_if(spaces, [&](Space space) { return (space == Space::kWhole) != whole; });
      if (spaces.empty()) continue;
      out_ << "  <sample-space name=\"" << (whole ? "whole" : "static application") << "\">\n";
      for (const Space space : spaces) WriteXmlSpace(report, space, out_);
      out_ << "  </sample-space>\n";
    }
    out_ << intervals_.view();
    for (const MetricResult& result : report.results) {
      if (result.unavailable.empty()) continue;
      out_ << "  <unavailable name=\"" << result.metric->name << "\">"
           << EscapeXml(result.unavailable) << "</unavailable>\n";
    }
    out_ << "</benchmark>\n";
  }

 private:
  std::ostringstream intervals_;
};

}  // namespace

std::string_view MetricsStylesheet() {
  return
#include "tools/analyzer/operations/metrics_xsl.inc"
      ;
}

std::unique_ptr<MetricWriter> NewXmlWriter(std::ostream& out) {
  return std::make_unique<XmlWriter>(out);
}

}  // namespace startrail
