#include "tools/analyzer/pipeline/pipeline_choices.h"

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/units.h"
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
  // 10m may be a count that lacks its unit.
  if (const uint64_t nanos = ParseDuration(text, BareTime::kRefused).value_or(0);
      nanos != 0 && !text.ends_with('m')) {
    return Period{"ms", absl::StrFormat("%.9g", static_cast<double>(nanos) / 1e6)};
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

std::vector<const Metric*> EnabledMetrics(const Pipeline& pipeline) {
  std::vector<const Metric*> metrics;
  for (const OperationType& type : pipeline.operations()) {
    if (type.on && type.metric != nullptr) metrics.push_back(type.metric);
  }
  return metrics;
}

absl::Status PipelineChoices::Apply(Pipeline& pipeline) const {
  std::vector<std::string> enabled = SplitAtCommas(on);
  std::vector<std::string> all_settings = settings;
  if (!run_time.empty()) all_settings.insert(all_settings.begin(), "metrics.run_time=" + run_time);
  if (!every.empty()) {
    const absl::StatusOr<Period> period = ParsePeriod(every);
    if (!period.ok()) return period.status();
    enabled.push_back("triggers." + period->trigger);
    all_settings.insert(all_settings.begin(), enabled.back() + ".every=" + period->every);
  }
  for (const std::string& setting : all_settings) {
    if (absl::Status status = pipeline.Set(setting); !status.ok()) return status;
  }
  if (absl::Status status = pipeline.Switch(enabled, SplitAtCommas(off)); !status.ok())
    return status;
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
