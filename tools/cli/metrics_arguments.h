// The arguments that choose metrics, other operations and a format, which `metrics` and `run`
// share.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/pipeline/metric.h"
#include "tools/command/command.h"
#include "tools/command/pipeline_arguments.h"
#include "tools/command/space_arguments.h"

namespace startrail {

class MetricsArguments {
 public:
  void Declare(Arguments& arguments);
  // Comes before Report. Fails if there is no metric, operation or option of a given name.
  absl::Status Resolve();
  // Gives the exit code. Several threads may call it at once.
  int Report(TraceReader& reader, std::ostream& out, bool* selected_nothing = nullptr) const;

 private:
  std::string format_ = "text";
  std::vector<std::string> names_;
  SpaceArguments spaces_;
  RunPart part_;
  PipelineChoices switches_;
  uint64_t jobs_ = 0;
  std::vector<MetricChoice> choices_;
  Pipeline pipeline_;
};

}  // namespace startrail
