// startrail metrics
#include <iostream>

#include "absl/strings/str_format.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/cli/metrics_arguments.h"
#include "tools/command/command.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class MetricsCommand : public Command {
  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments, "[TRACE]");
    metrics_.Declare(arguments);
    arguments.Add("--list", list_, "Explain each metric, and read no trace");
    arguments.Add("--xsl", xsl_,
                  "Print an XSL sheet that turns the XML into a page, and read no trace");
  }

  int Run() override {
    if (list_) {
      for (const auto& [name, metric] : Metrics()) {
        std::cout << absl::StrFormat("%-45s %s\n", name, Explain(metric));
      }
      return kExitOk;
    }
    if (xsl_) {
      std::cout << MetricsStylesheet();
      return kExitOk;
    }
    if (trace_.empty()) return FailUsage("TRACE is required; see startrail metrics --help");
    if (const absl::Status status = metrics_.Resolve(); !status.ok()) return FailUsage(status);
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    return reader.ok() ? metrics_.Report(**reader, std::cout) : FailToOpen(reader.status());
  }

  TraceArgument trace_;
  MetricsArguments metrics_;
  bool list_ = false;
  bool xsl_ = false;
};

const RegisterCommand<MetricsCommand> kMetricsCommand("metrics",
                                                      "Compute the dynamic metrics of a trace");

}  // namespace
}  // namespace startrail
