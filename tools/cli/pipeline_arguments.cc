#include "tools/cli/pipeline_arguments.h"

#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "spec/diagnostics.h"

namespace startrail {
namespace {

struct Period {
  std::string trigger;
  std::string every;
};

absl::StatusOr<Period> ParsePeriod(const std::string& given) {
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(given));
  for (const std::string_view unit : {"bytecodes", "calls", "bytes", "gc"}) {
    const std::string singular(unit.ends_with('s') ? unit.substr(0, unit.size() - 1) : unit);
    for (const std::string& word : {singular + "s", singular}) {
      if (!text.ends_with(word)) continue;
      const std::string number(
          absl::StripAsciiWhitespace(text.substr(0, text.size() - word.size())));
      return Period{std::string(unit), number.empty() ? "1" : number};
    }
  }
  if (text.ends_with('b')) return Period{"bytes", text};
  OperationOption time{"", OperationOption::kSeconds, "", ""};
  if ((text.ends_with('s') || text.ends_with("min")) && time.Set(text).ok()) {
    return Period{"ms", absl::StrFormat("%.9g", time.number() * 1000)};
  }
  return absl::InvalidArgumentError(
      "--every takes a number and a unit, as in 10m bytecodes, 1000calls, 64MB, 100ms or gc; not " +
      Quote(given));
}

std::vector<std::string> SplitAtCommas(const std::vector<std::string>& lists) {
  std::vector<std::string> globs;
  for (const std::string& list : lists) {
    for (const auto& glob : absl::StrSplit(list, ',')) globs.emplace_back(glob);
  }
  return globs;
}

}  // namespace

void PipelineArguments::Declare(Arguments& arguments) {
  arguments.Add(
      "--every", every_,
      "Give the metrics of each interval too: 10m bytecodes, 1000calls, 64MB, 100ms or gc");
  arguments.Add("--run-time", run_time_,
                "How long the program takes untraced, such as 2.5s, for DaCapo's rates");
  arguments.Add(
      "--enable", on_,
      "Switch on operations or packs, by glob; see startrail operations; may be repeated");
  arguments.Add("--disable", off_, "Switch them off; likewise");
  arguments.Add("--set", settings_, "Set their options, as GLOB.OPTION=VALUE; likewise");
}

absl::Status PipelineArguments::Apply(Pipeline& pipeline) const {
  std::vector<std::string> on = SplitAtCommas(on_);
  std::vector<std::string> settings = settings_;
  if (!run_time_.empty()) settings.insert(settings.begin(), "metrics.run_time=" + run_time_);
  if (!every_.empty()) {
    const absl::StatusOr<Period> period = ParsePeriod(every_);
    if (!period.ok()) return period.status();
    on.push_back("triggers." + period->trigger);
    settings.insert(settings.begin(), on.back() + ".every=" + period->every);
  }
  for (const std::string& setting : settings) {
    if (absl::Status status = pipeline.Set(setting); !status.ok()) return status;
  }
  if (absl::Status status = pipeline.Switch(on, SplitAtCommas(off_)); !status.ok()) return status;
  std::string trigger;
  for (const OperationType& type : pipeline.operations()) {
    if (!type.on || !type.name.starts_with("triggers.")) continue;
    if (!trigger.empty()) {
      return absl::InvalidArgumentError("only one trigger can be on, not both " + trigger +
                                        " and " + type.name);
    }
    trigger = type.name;
  }
  return absl::OkStatus();
}

}  // namespace startrail
