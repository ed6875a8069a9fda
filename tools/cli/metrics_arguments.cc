#include "tools/cli/metrics_arguments.h"

#include <map>
#include <string_view>

#include "spec/diagnostics.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/cli/trace_argument.h"

namespace startrail {
namespace {

using Writer = void (*)(const MetricReport&, std::ostream&);

const std::map<std::string, Writer>& Formats() {
  static const std::map<std::string, Writer> formats = {{"text", WriteMetricsText},
                                                        {"json", WriteMetricsJson},
                                                        {"csv", WriteMetricsCsv},
                                                        {"xml", WriteMetricsXml}};
  return formats;
}

}  // namespace

void MetricsArguments::Declare(Arguments& arguments) {
  std::vector<std::string> formats;
  for (const auto& [name, writer] : Formats()) formats.push_back(name);
  arguments.AddChoice("--format", format_, formats, "How to write the metrics");
  arguments.Add("--metric", names_,
                "Print just the value of this metric, such as size.run.value or "
                "size.appRun.value; may be repeated");
  spaces_.Declare(arguments);
}

absl::Status MetricsArguments::Resolve() {
  for (const std::string& name : names_) {
    choices_.push_back(FindMetric(name));
    if (choices_.back().metric != nullptr) continue;
    std::vector<std::string_view> known;
    for (const auto& [known_name, metric] : Metrics()) known.push_back(known_name);
    return absl::NotFoundError("unknown metric " + Quote(name) + SuggestName(name, known));
  }
  return absl::OkStatus();
}

int MetricsArguments::Report(TraceReader& reader, std::ostream& out) const {
  std::vector<const Metric*> metrics;
  std::vector<Space> spaces(kSpaces.begin(), kSpaces.end());
  for (const MetricChoice& choice : choices_) metrics.push_back(choice.metric);
  if (choices_.empty()) {
    for (const auto& [name, metric] : Metrics()) metrics.push_back(&metric);
    if (const std::optional<Space> only = spaces_.space()) spaces = {*only};
  }
  MetricsOperation operation(metrics, spaces, spaces_.rule());
  const int code = ReplayAndWarn(reader, operation);
  if (choices_.empty()) {
    Formats().at(format_)(operation.report(), out);
    return code;
  }
  const int values_code = WriteBareValues(operation.report(), out);
  return code != kExitOk ? code : values_code;
}

int MetricsArguments::WriteBareValues(const MetricReport& report, std::ostream& out) const {
  std::string lines;
  for (size_t i = 0; i < choices_.size(); ++i) {
    const MetricResult& result = report.results[i];
    const Space space = choices_[i].space.value_or(spaces_.space().value_or(Space::kWhole));
    if (!result.values.contains(space)) {
      Warn(names_[i] + " is unavailable: " + result.unavailable);
      return kExitFailed;
    }
    lines += ToJson(result.values.at(space)) + '\n';
  }
  out << lines;
  return kExitOk;
}

}  // namespace startrail
