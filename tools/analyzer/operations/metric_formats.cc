#include "tools/analyzer/operations/metric_formats.h"

#include <array>
#include <charconv>
#include <sstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/readable.h"

namespace startrail {
namespace {

using Bins = std::vector<Bin>;

// The shortest decimal that reads back as the same double.
std::string Exact(const Ratio& ratio, const char* undefined) {
  if (!ratio) return undefined;
  std::array<char, 128> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), *ratio, std::chars_format::fixed).ptr};
}

// Not for bins.
std::string Exact(const MetricValue& value, const char* undefined) {
  const auto* count = std::get_if<uint64_t>(&value);
  return count != nullptr ? absl::StrCat(*count) : Exact(std::get<Ratio>(value), undefined);
}

std::string Bound(const Bin& bin, const char* none) {
  return bin.to ? absl::StrCat(*bin.to) : none;
}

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

std::vector<std::string> NameParts(const Metric& metric) {
  return absl::StrSplit(metric.name, '.');
}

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
    const std::vector<std::string> parts = NameParts(*result.metric);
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

std::string JsonObject(const std::vector<std::string>& members, const std::string& indent) {
  if (members.empty()) return "{}";
  return absl::StrCat("{\n  ", indent, absl::StrJoin(members, ",\n  " + indent), "\n", indent, "}");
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

class JsonWriter : public MetricWriter {
 public:
  explicit JsonWriter(std::ostream& out) : out_(out) {}

  void WriteInterval(const MetricReport& report, const Interval& interval) override {
    out_ << (std::exchange(has_intervals_, true) ? ",\n    " : "{\n  \"intervals\": [\n    ")
         << JsonObject({absl::StrCat("\"interval\": ", interval.number),
                        "\"unit\": " + QuoteJson(interval.unit),
                        absl::StrCat("\"start\": ", interval.start),
                        absl::StrCat("\"end\": ", interval.end), Spaces(report, "      ")},
                       "    ");
  }

  void Finish(const MetricReport& report) override {
    std::vector<std::string> unavailable;
    for (const MetricResult& result : report.results) {
      if (result.unavailable.empty()) continue;
      unavailable.push_back(QuoteJson(result.metric->name) + ": " + QuoteJson(result.unavailable));
    }
    out_ << (has_intervals_ ? "\n  ]," : "{")
         << "\n  \"complete\": " << (report.complete ? "true" : "false") << ",\n  "
         << Spaces(report, "  ") << ",\n  \"unavailable\": " << JsonObject(unavailable, "  ")
         << "\n}\n";
  }

 private:
  static std::string Spaces(const MetricReport& report, const std::string& indent) {
    std::vector<std::string> spaces;
    for (const Space space : report.spaces) {
      std::vector<std::string> values;
      for (const MetricResult& result : report.results) {
        if (!result.values.contains(space)) continue;
        values.push_back(QuoteJson(result.metric->name) + ": " + ToJson(result.values.at(space)));
      }
      spaces.push_back(QuoteJson(SpaceName(space)) + ": " + JsonObject(values, indent + "  "));
    }
    return "\"spaces\": " + JsonObject(spaces, indent);
  }

  std::ostream& out_;
  bool has_intervals_ = false;
};

class CsvWriter : public MetricWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {}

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

  std::ostream& out_;
  bool has_intervals_ = false;
};

// Holds the intervals back, as the root element says whether the trace is complete.
class XmlWriter : public MetricWriter {
 public:
  explicit XmlWriter(std::ostream& out) : out_(out) {}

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
  std::ostream& out_;
  std::ostringstream intervals_;
};

}  // namespace

std::string ToJson(const MetricValue& value) {
  const auto* bins = std::get_if<Bins>(&value);
  if (bins == nullptr) return Exact(value, "null");
  const auto append_bin = [](std::string* out, const Bin& bin) {
    absl::StrAppendFormat(out, R"({"from": %d, "to": %s, "share": %s%s})", bin.from,
                          Bound(bin, "null"), Exact(bin.share, "null"),
                          bin.name ? ", \"name\": " + QuoteJson(*bin.name) : "");
  };
  return "[" + absl::StrJoin(*bins, ", ", append_bin) + "]";
}

void WriteMetricsText(const MetricReport& report, std::ostream& out) {
  TextWriter(out).Finish(report);
}
void WriteMetricsJson(const MetricReport& report, std::ostream& out) {
  JsonWriter(out).Finish(report);
}
void WriteMetricsCsv(const MetricReport& report, std::ostream& out) {
  CsvWriter(out).Finish(report);
}
void WriteMetricsXml(const MetricReport& report, std::ostream& out) {
  XmlWriter(out).Finish(report);
}

std::unique_ptr<MetricWriter> MetricWriter::Create(const std::string& format, std::ostream& out) {
  if (format == "json") return std::make_unique<JsonWriter>(out);
  if (format == "csv") return std::make_unique<CsvWriter>(out);
  if (format == "xml") return std::make_unique<XmlWriter>(out);
  return std::make_unique<TextWriter>(out);
}

std::string_view MetricsStylesheet() {
  return
#include "tools/analyzer/operations/metrics_xsl.inc"
      ;
}

}  // namespace startrail
