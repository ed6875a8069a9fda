#include "tools/command/pipeline_arguments.h"

namespace startrail {

void PipelineArguments::Declare(Arguments& arguments) {
  arguments.Add(
      "--every", choices_.every,
      "Give the metrics of each interval too: 10m bytecodes, 1000calls, 64MB, 100ms or gc");
  arguments.Add("--run-time", choices_.run_time,
                "How long the program takes untraced, such as 2.5s, for DaCapo's rates");
  arguments.Add(
      "--enable", choices_.on,
      "Switch on operations or packs, by glob; see startrail operations; may be repeated");
  arguments.Add("--disable", choices_.off, "Switch them off; likewise");
  arguments.Add("--set", choices_.settings, "Set their options, as GLOB.OPTION=VALUE; likewise");
}

}  // namespace startrail
