// What a user says about a pipeline, on a command line or from Python.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/analyzer/pipeline.h"

namespace startrail {

struct PipelineChoices {
  std::vector<std::string> on = {};  // these two are globs, or lists of them with commas
  std::vector<std::string> off = {};
  std::vector<std::string> settings = {};  // GLOB.OPTION=VALUE
  std::string every = {};                  // such as 100ms or gc
  std::string run_time = {};

  absl::Status Apply(Pipeline& pipeline) const;
};

// The metrics that are switched on.
std::vector<const Metric*> EnabledMetrics(const Pipeline& pipeline);

}  // namespace startrail
