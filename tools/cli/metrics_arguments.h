// The arguments that choose metrics, other operations and a format, which `metrics` and `run`
// share.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/pipeline/metric.h"
#include "tools/analyzer/pipeline/pipeline_choices.h"
#include "tools/command/command.h"
#include "tools/command/space_arguments.h"

namespace startrail {

// Those that switch operations on and off, and set their options. `operations` takes them too.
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

class MetricsArguments {
 public:
  // `other_formats` are choices of --format too, which the command itself takes care of.
  void Declare(Arguments& arguments, const std::vector<std::string>& other_formats = {});
  // Whether any option is about metrics, and not just about the part of the run. Ask before
  // Resolve.
  bool given(bool but_for_format = false) const;
  std::string format() const { return format_.empty() ? "text" : format_; }
  const SpaceArguments& spaces() const { return spaces_; }
  const RunPart& part() const { return part_; }
  // Comes before Report. Fails if there is no metric, operation or option of a given name.
  absl::Status Resolve();
  // Gives the exit code. Several threads may call it at once.
  int Report(TraceReader& reader, std::ostream& out, bool* selected_nothing = nullptr,
             Operation* beside = nullptr) const;

 private:
  std::string format_;
  std::vector<std::string> names_;
  SpaceArguments spaces_;
  RunPart part_;
  PipelineChoices switches_;
  uint64_t jobs_ = 0;
  std::vector<MetricChoice> choices_;
  Pipeline pipeline_;
};

}  // namespace startrail
