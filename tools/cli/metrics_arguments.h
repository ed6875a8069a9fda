// The arguments that choose metrics and their format, which `metrics` and `run` share.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/metric.h"
#include "tools/analyzer/operations/metrics_operation.h"
#include "tools/cli/command.h"
#include "tools/cli/space_arguments.h"

namespace startrail {

class MetricsArguments {
 public:
  void Declare(Arguments& arguments);
  // Comes before Report. Fails if there is no metric of a given name.
  absl::Status Resolve();
  // Gives the exit code. Several threads may call it at once.
  int Report(TraceReader& reader, std::ostream& out) const;

 private:
  int WriteBareValues(const MetricReport& report, std::ostream& out) const;

  std::string format_ = "text";
  std::vector<std::string> names_;
  SpaceArguments spaces_;
  std::vector<MetricChoice> choices_;
};

}  // namespace startrail
