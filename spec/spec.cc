#include "spec/spec.h"

#include "spec/lexer.h"
#include "spec/spec_builder.h"

namespace startrail {
namespace {

std::string ExpandEvent(const Spec& spec, const RecordType& event) {
  std::string text = "event " + event.name + " {\n";
  text += event.counted ? "  counted: yes;\n" : "  recorded: yes;\n";
  if (event.period != 1) text += "  period: " + std::to_string(event.period) + ";\n";
  if (event.names_thread) text += "  env_id: yes;\n";
  for (const Field& field : event.fields) text += "  " + field.name + ": yes;\n";
  // The one field that can be on without being asked for.
  if (event.id == static_cast<uint32_t>(RecordId::kInstructionStart) && !event.counted &&
      !event.FindField("receiver_class") && spec.Has(RecordId::kMethodEntry2, "obj_id")) {
    text += "  receiver_class: no;\n";
  }
  return text + "}\n";
}

std::string ExpandRules(const std::string& verb, const Scope::Rules& rules) {
  std::string text;
  for (const MethodPattern& pattern : rules.methods.patterns) {
    text += "  " + verb;
    text += pattern.IsWholeClass() ? " class " + StringLiteral(pattern.class_glob)
                                   : " method " + pattern.Literal();
    text += ";\n";
  }
  for (const std::string& glob : rules.thread_globs) {
    text += "  " + verb + " thread " + StringLiteral(glob) + ";\n";
  }
  return text;
}

std::string ExpandMethods(const std::string& block, const MethodSet& methods) {
  if (methods.empty()) return "";
  std::string text = block + " {\n";
  for (const MethodPattern& pattern : methods.patterns)
    text += "  method " + pattern.Literal() + ";\n";
  return text + "}\n";
}

}  // namespace

bool Spec::Wants(RecordId event) const {
  return schema.Find(CatalogueEntry(event).name) != nullptr;
}

bool Spec::Has(RecordId event, std::string_view field) const {
  const RecordType* type = schema.Find(CatalogueEntry(event).name);
  return type != nullptr && type->FindField(field).has_value();
}

bool Spec::HasMethodWindow() const {
  return !window.each.empty() || (window.start && !window.start->methods.empty()) ||
         (window.stop && !window.stop->methods.empty());
}

EdgeSet Spec::WindowWatches(std::string_view class_name, std::string_view method_name) const {
  const auto watches = [&](const std::optional<WindowEdge>& edge) {
    return edge && edge->counts_calls() && edge->methods.Matches(class_name, method_name);
  };
  return (watches(window.start) ? kStartEdge : 0) | (watches(window.stop) ? kStopEdge : 0) |
         (window.each.Matches(class_name, method_name) ? kEachEdge : 0);
}

std::string Spec::Expand() const {
  std::string text;
  for (const RecordType& type : schema.types) {
    if (type.kind == RecordKind::kEvent && !HoldsValues(RecordId{type.id}))
      text += ExpandEvent(*this, type);
  }
  if (!scope.CoversAllCode() || !scope.CoversAllThreads()) {
    text += "scope {\n" + ExpandRules("include", scope.include) +
            ExpandRules("exclude", scope.exclude) + "}\n";
  }
  if (!window.IsWholeRun()) {
    text += "window {\n";
    if (window.start) text += "  start: " + FormatWindowEdge(*window.start) + ";\n";
    if (window.stop) text += "  stop: " + FormatWindowEdge(*window.stop) + ";\n";
    for (const MethodPattern& pattern : window.each.patterns) {
      text += "  each: call of " + pattern.Literal() + ";\n";
    }
    text += "}\n";
  }
  return text + ExpandMethods("heapdump", heap_dump_methods) + ExpandMethods("values", values);
}

bool NeedsOnlyCounters(const Schema& schema, const Window& window) {
  bool counts = false;
  for (const char* event : {"InstructionStart", "MethodEntry", "MethodEntry2", "ObjectAlloc"}) {
    const RecordType* type = schema.Find(event);
    if (type != nullptr && !type->counted) return false;
    counts |= type != nullptr;
  }
  return counts && schema.Find("MethodExit") == nullptr && window.IsWholeRun();
}

absl::StatusOr<Spec> LoadSpec(std::string_view preset_or_path) {
  SpecBuilder builder;
  const SpecToken name{SpecToken::Kind::kString, std::string(preset_or_path), {}};
  if (absl::Status status = builder.Load(name); !status.ok()) return status;
  return builder.Build();
}

absl::StatusOr<Spec> ParseSpec(std::string_view bytes, std::string_view file_name) {
  SpecBuilder builder;
  if (absl::Status status = builder.Parse(bytes, file_name); !status.ok()) return status;
  return builder.Build();
}

}  // namespace startrail
