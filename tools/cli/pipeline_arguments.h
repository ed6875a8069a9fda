// The arguments that switch operations on and off, and set their options.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/analyzer/pipeline.h"
#include "tools/cli/command.h"

namespace startrail {

class PipelineArguments {
 public:
  void Declare(Arguments& arguments);
  // These act as if the user had given them.
  void Enable(const std::string& glob) { on_.push_back(glob); }
  void Disable(const std::string& glob) { off_.push_back(glob); }

  absl::Status Apply(Pipeline& pipeline) const;

 private:
  std::vector<std::string> on_;
  std::vector<std::string> off_;
  std::vector<std::string> settings_;
  std::string every_;
  std::string run_time_;
};

}  // namespace startrail
