// The arguments that switch operations on and off, and set their options.
#pragma once

#include "tools/analyzer/pipeline/pipeline_choices.h"
#include "tools/command/command.h"

namespace startrail {

inline void DeclarePipeline(Arguments& arguments, PipelineChoices& choices) {
  arguments.Add(
      "--every", choices.every,
      "Give the metrics of each interval too: 10m bytecodes, 1000calls, 64MB, 100ms or gc");
  arguments.Add("--run-time", choices.run_time,
                "How long the program takes untraced, such as 2.5s, for DaCapo's rates");
  arguments.Add(
      "--enable", choices.on,
      "Switch on operations or packs, by glob; see startrail operations; may be repeated");
  arguments.Add("--disable", choices.off, "Switch them off; likewise");
  arguments.Add("--set", choices.settings, "Set their options, as GLOB.OPTION=VALUE; likewise");
}

}  // namespace startrail
