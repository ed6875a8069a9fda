#include "agent/options/options.h"

#include <map>
#include <utility>
#include <vector>

#include "agent/options/option_table.h"
#include "agent/options/option_values.h"
#include "spec/spec_builder.h"

namespace startrail {
namespace {

// The name of each option as it was written, under its main spelling.
using GivenOptions = std::map<std::string_view, SpecToken>;

absl::StatusOr<const Option*> FindOption(const SpecToken& name) {
  std::vector<std::string_view> names;
  for (const Option& option : OptionTable()) {
    if (name.Is(option.name)) return &option;
    if (!option.help.empty()) names.push_back(option.name);
  }
  return name.location.Error("unknown option " + Quote(name.text) + SuggestName(name.text, names));
}

absl::Status ApplyOption(const SpecToken& item, GivenOptions& given, OptionDraft& draft) {
  const auto [name, value] = SplitOnce(item, '=');
  const absl::StatusOr<const Option*> found = FindOption(name);
  if (!found.ok()) return found.status();
  const Option& option = **found;
  if (value.text.empty() && !option.value.empty() && option.value != kSwitchValue) {
    return name.location.Error(Quote(name.text) + " needs a value, as in " +
                               std::string(option.name).append("=").append(option.value));
  }
  const auto [earlier, is_new] =
      given.emplace(option.spelling_of.empty() ? option.name : option.spelling_of, name);
  if (!is_new) {
    return name.location.Error(Quote(name.text) + " repeats the option " +
                               Quote(earlier->second.text));
  }
  return option.apply(value, draft);
}

absl::Status CheckOutput(const OutputOptions& output, const GivenOptions& given) {
  const std::string& place = output.destination;
  const bool is_path =
      !place.starts_with("fd:") && !place.starts_with("unix:") && !place.starts_with("tcp:");
  if (output.keep_parts != 0 && output.split_bytes == 0) {
    return given.at("keep").location.Error("keep= needs split=");
  }
  if (output.split_bytes != 0 && (!is_path || output.make_fifo)) {
    return given.at("split").location.Error(
        "split= needs out= to be a file, not a pipe, descriptor or socket");
  }
  if (output.make_fifo && !is_path) {
    return given.at("pipe").location.Error("pipe= needs out= to be a path");
  }
  return absl::OkStatus();
}

absl::StatusOr<Spec> BuildSpec(const OptionDraft& draft) {
  SpecBuilder builder;
  if (draft.spec || !draft.events) {
    const SpecToken name = draft.spec.value_or(SpecToken{SpecToken::Kind::kWord, "metrics", {}});
    if (absl::Status status = builder.Load(name); !status.ok()) return status;
  }
  if (draft.events) {
    for (const SpecToken& glob : SplitValue(*draft.events, '+')) {
      if (absl::Status status = builder.RecordEvents(glob); !status.ok()) return status;
    }
  }
  if (draft.options.heap_dump.HasTrigger()) {
    if (absl::Status status = builder.RecordHeapDumps(); !status.ok()) return status;
  }
  return builder.Build();
}

}  // namespace

absl::StatusOr<AgentOptions> ParseAgentOptions(std::string_view text, bool attached) {
  const SpecToken all{SpecToken::Kind::kWord, std::string(text), {"options", text}};
  OptionDraft draft;
  draft.options.heap_dump.on_request = attached;
  GivenOptions given;
  for (const SpecToken& item : SplitValue(all, ',')) {
    if (item.text.empty()) continue;
    if (absl::Status status = ApplyOption(item, given, draft); !status.ok()) return status;
  }
  if (absl::Status status = CheckOutput(draft.options.output, given); !status.ok()) return status;
  absl::StatusOr<Spec> spec = BuildSpec(draft);
  if (!spec.ok()) return spec.status();
  draft.options.spec = *std::move(spec);
  return std::move(draft.options);
}

}  // namespace startrail
