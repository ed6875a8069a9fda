// Metrics as one JSON object.
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/metric_writers.h"

namespace startrail {
namespace {

std::string JsonObject(const std::vector<std::string>& members, const std::string& indent) {
  if (members.empty()) return "{}";
  return absl::StrCat("{\n  ", indent, absl::StrJoin(members, ",\n  " + indent), "\n", indent, "}");
}

class JsonWriter : public MetricWriter {
 public:
  using MetricWriter::MetricWriter;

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

std::unique_ptr<MetricWriter> NewJsonWriter(std::ostream& out) {
  return std::make_unique<JsonWriter>(out);
}

}  // namespace startrail
