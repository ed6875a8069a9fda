// The arguments that switch operations on and off, and set their options.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "tools/analyzer/pipeline/pipeline_choices.h"
#include "tools/command/command.h"

namespace startrail {

class PipelineArguments {
 public:
  void Declare(Arguments& arguments);
  // These act as if the user had given them.
  void Enable(const std::string& glob) { choices_.on.push_back(glob); }
  void Disable(const std::string& glob) { choices_.off.push_back(glob); }

  absl::Status Apply(Pipeline& pipeline) const { return choices_.Apply(pipeline); }

 private:
  PipelineChoices choices_;
};

}  // namespace startrail
