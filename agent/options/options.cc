#include "agent/options/options.h"

#include <map>
#include <utility>
#include <vector>

#include "agent/options/option_table.h"
#include "agent/options/option_values.h"
#include "base/sockets.h"
#include "spec/spec_builder.h"

namespace startrail {
namespace {

// The name and the value of each option as they were written, under its main spelling.
using GivenOptions = std::map<std::string, std::pair<SpecToken, SpecToken>>;

// *J spells some options in its own way.
std::string MainSpelling(const std::string& name) {
  return name == "file" ? "out" : name == "specfile" ? "spec" : name == "gzip" ? "compress" : name;
}

absl::StatusOr<OperationOption> FindAgentOption(const SpecToken& name, AgentOptions& options) {
  const std::vector<OperationOption> table = OptionTable(options);
  std::vector<std::string_view> names;
  for (const OperationOption& option : table) {
    if (name.Is(option.name)) return option;
    if (!option.help.empty()) names.push_back(option.name);
  }
  return name.location.Error("unknown option " + Quote(name.text) + SuggestName(name.text, names));
}

absl::Status ApplyOption(const SpecToken& item, GivenOptions& given, AgentOptions& options) {
  const auto [name, value] = SplitOnce(item, '=');
  absl::StatusOr<OperationOption> option = FindAgentOption(name, options);
  if (!option.ok()) return option.status();
  if (value.text.empty() && option->kind != OperationOption::kSwitch) {
    return name.location.Error(Quote(name.text) + " needs a value, as in " + option->name + "=" +
                               option->placeholder);
  }
  const auto [earlier, is_new] = given.try_emplace(MainSpelling(option->name), name, value);
  if (!is_new) {
    return name.location.Error(Quote(name.text) + " repeats the option " +
                               Quote(earlier->second.first.text));
  }
  const absl::Status status = option->Set(value.kind == SpecToken::Kind::kEnd ? "yes" : value.text);
  if (!status.ok()) return value.location.Error(std::string(status.message()));
  if (name.Is("compress")) return ParseCompression(value, options.output);
  if (name.Is("engine")) return ParseEngine(value, options.engine);
  if (name.Is("heapdump")) return ParseHeapDumpTriggers(value, options.heap_dump);
  if (name.Is("listen")) return ParseListen(value, options.listen);
  if (name.Is("gzip")) {
    options.output.compression =
        ParseBool(option->value) == true ? Compression::kGzip : Compression::kNone;
  }
  return absl::OkStatus();
}

absl::Status CheckOutput(const OutputOptions& output, const GivenOptions& given) {
  const std::string& place = output.destination;
  const bool is_path = !place.starts_with("fd:") && !IsSocketAddress(place);
  if (output.keep_parts != 0 && output.split_bytes == 0) {
    return given.at("keep").first.location.Error("keep= needs split=");
  }
  if (output.split_bytes != 0 && (!is_path || output.make_fifo)) {
    return given.at("split").first.location.Error(
        "split= needs out= to be a file, not a pipe, descriptor or socket");
  }
  if (output.make_fifo && !is_path) {
    return given.at("pipe").first.location.Error("pipe= needs out= to be a path");
  }
  return absl::OkStatus();
}

// Comes last, so that events= adds to spec= in any order.
absl::StatusOr<Spec> BuildSpec(const GivenOptions& given, const AgentOptions& options) {
  SpecBuilder builder;
  if (given.contains("spec") || !given.contains("events")) {
    const SpecToken name = given.contains("spec")
                               ? given.at("spec").second
                               : SpecToken{SpecToken::Kind::kWord, "metrics", {}};
    if (absl::Status status = builder.Load(name); !status.ok()) return status;
  }
  if (given.contains("events")) {
    for (const SpecToken& glob : SplitValue(given.at("events").second, '+')) {
      if (absl::Status status = builder.RecordEvents(glob); !status.ok()) return status;
    }
  }
  for (const std::string option : {"include", "exclude"}) {
    if (!given.contains(option)) continue;
    for (const SpecToken& glob : SplitValue(given.at(option).second, '+')) {
      if (absl::Status status = builder.AddToScope(glob, option == "include"); !status.ok())
        return status;
    }
  }
  if (given.contains("values")) {
    for (const SpecToken& method : SplitValue(given.at("values").second, '+')) {
      if (absl::Status status = builder.AddValues(method); !status.ok()) return status;
    }
  }
  if (given.contains("during")) {
    if (absl::Status status = builder.SetWindow(given.at("during").second); !status.ok())
      return status;
  }
  if (options.heap_dump.HasTrigger()) {
    if (absl::Status status = builder.RecordHeapDumps(); !status.ok()) return status;
  }
  return builder.Build();
}

absl::Status FitToStepEngine(const SpecToken& engine, Spec& spec) {
  std::erase_if(spec.schema.types,
                [](const RecordType& type) { return IsAboutTask(RecordId{type.id}); });
  if (spec.repeatable) return engine.location.Error("repeatable= needs the probe engine");
  if (!spec.values.empty()) return engine.location.Error("values need the probe engine");
  if (spec.Wants(RecordId::kObjectGraph))
    return engine.location.Error("the object graph needs the probe engine");
  if (spec.window.each.empty() && !spec.window.HasEdge(WindowEdge::Kind::kThrow))
    return absl::OkStatus();
  return engine.location.Error("a window with 'each' or 'throw' needs the probe engine");
}

}  // namespace

absl::StatusOr<AgentOptions> ParseAgentOptions(std::string_view text, bool attached) {
  const SpecToken all{SpecToken::Kind::kWord, std::string(text), {"options", text}};
  AgentOptions options;
  options.heap_dump.on_request = attached;
  GivenOptions given;
  for (const SpecToken& item : SplitValue(all, ',')) {
    if (item.text.empty()) continue;
    if (absl::Status status = ApplyOption(item, given, options); !status.ok()) return status;
  }
  if (absl::Status status = CheckOutput(options.output, given); !status.ok()) return status;
  absl::StatusOr<Spec> spec = BuildSpec(given, options);
  if (!spec.ok()) return spec.status();
  spec->repeatable = options.spec.repeatable;
  options.spec = *std::move(spec);
  if (options.spec.repeatable && options.spec.Wants(RecordId::kObjectGraph))
    return absl::InvalidArgumentError("repeatable= and the object graph both set identity hashes");
  options.heap_dump.on_request |= options.spec.window.IsManual();
  if (options.engine == Engine::kStep) {
    absl::Status status = FitToStepEngine(given.at("engine").second, options.spec);
    if (!status.ok()) return status;
  }
  return options;
}

}  // namespace startrail
