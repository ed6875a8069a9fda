// startrail export gctrace: a line for each event, as simulators of Elephant Tracks' traces read
// it.
#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/btree_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "classfile/class_file.h"
#include "tools/analyzer/escape.h"
#include "tools/command/output_argument.h"
#include "tools/exports/exporter.h"
#include "tools/graph/gc_events.h"

namespace startrail {
namespace {

// Fields are split at spaces.
std::string AsWord(std::string_view text) { return EscapeTextAnd(text, " "); }

std::string InternalName(const ClassInfo& type) {
  return AsWord(absl::StrReplaceAll(type.name, {{".", "/"}}));
}

// [I for int[], and La/B; for a.B
std::string DescriptorOf(const ClassInfo& type) {
  constexpr std::array<std::string_view, 8> kPrimitives = {"boolean", "byte", "char",  "short",
                                                           "int",     "long", "float", "double"};
  std::string element = InternalName(type);
  std::string dimensions;
  for (; element.ends_with("[]"); element.resize(element.size() - 2)) dimensions += '[';
  const auto* const primitive = std::ranges::find(kPrimitives, element);
  if (dimensions.empty() || primitive == kPrimitives.end()) return dimensions + "L" + element + ";";
  return dimensions + "ZBCSIJFD"[primitive - kPrimitives.begin()];
}

void AppendHex(std::string& line, std::initializer_list<Value> numbers, const char* prefix = " ") {
  for (const Value& number : numbers) {
    std::array<char, 16> digits{};
    line.append(prefix).append(digits.data(),
                               std::to_chars(digits.begin(), digits.end(), number.number, 16).ptr);
  }
}

class GcTraceExporter : public Exporter {
 public:
  static constexpr bool kNeedsGraph = true;

 private:
  Traits traits() const override { return {.smaller = "--no-calls"}; }

  void Declare(Arguments& arguments) override {
    names_.Declare(arguments, "Also write the names of classes, fields, methods and sites there",
                   "--names");
    arguments.Add("--no-calls", no_calls_, "Leave out the entries and exits of methods");
  }

  std::vector<Need> events() const override { return {kNeedGraph}; }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& /*out*/) override {
    if (absl::Status status = CheckGraph(schema); !status.ok()) return status;
    if (!names_.empty() && names_.Open({}, /*binary=*/false) != kExitOk)
      return absl::InvalidArgumentError("--names cannot be written");
    graph_ = &analysis.Use<StoredGraph>();
    events_.emplace(*graph_);
    return absl::OkStatus();
  }

  bool TakesRetired() const override { return true; }

  absl::Status Finish(const TraceView& trace, const Profile& /*profile*/,
                      ExportOutput& out) override {
    std::string line;
    absl::Status status = events_->ForEach(!no_calls_, [&](const GcEvent& event) {
      line = static_cast<char>(event.kind);
      Describe(trace.program, event, line);
      AppendHex(line, {event.thread});
      return out.Write(line += '\n');
    });
    if (names_.empty() || out.is_rehearsal() || !status.ok()) return status;
    WriteNames(trace.program);
    return names_.Close(status);
  }

  void Describe(const Program& program, const GcEvent& event, std::string& line) {
    using enum GcEvent::Kind;
    if (event.kind == kDeath) return AppendHex(line, {event.object});
    if (event.kind == kUpdate)
      return AppendHex(line, {event.old_target, event.object, event.target, event.field});
    if (event.kind == kEntry || event.kind == kExit || event.kind == kExitByException) {
      const auto [method, added] = methods_.try_emplace(event.site);
      if (added) method->second = graph_->tables().SiteOf(event.site).method;
      AppendHex(line, {method->second, event.object});
      if (event.kind == kExitByException) AppendHex(line, {event.target});
      return;
    }
    const auto [type, added] = types_.try_emplace(event.class_id);
    if (added) type->second = DescriptorOf(program.Class(event.class_id));
    if (event.site != 0) sites_.try_emplace(event.site, event.class_id);
    AppendHex(line, {event.object, event.size});
    line.append(" ").append(type->second);
    AppendHex(line, {event.site, event.length});
  }

  void WriteNames(const Program& program) {
    const GraphTables& tables = graph_->tables();
    std::string text;
    const auto add = [&](const char* start, std::initializer_list<Value> ids) {
      if (text.ends_with('\n')) names_.file().Write(std::exchange(text, ""));
      AppendHex(text += start, ids, " 0x");
    };
    absl::btree_set<ClassId> classes;
    program.AnyBlock([&](const Program& block) {
      for (const auto& [id, type] : block.classes()) classes.insert(id);
      return false;
    });
    for (const ClassId id : classes) {
      const std::string name = InternalName(program.Class(id));
      const auto fields = tables.classes().find(id);
      add("C", {id});
      text += " " + name;
      if (fields != tables.classes().end() && fields->second.super != ClassId::kNone)
        add("", {fields->second.super});
      text += '\n';
      if (fields == tables.classes().end()) continue;
      for (const GraphField& field : fields->second.declared) {
        add(field.is_static ? "F S" : "F I", {field.number});
        text += " " + AsWord(field.name);
        add("", {id});
        absl::StrAppend(&text, " ", name, " ", AsWord(field.descriptor), "\n");
      }
    }
    for (const auto& [site, id] : tables.methods()) {
      const MethodInfo& method = program.Method(id);
      add("N", {id, method.class_id});
      absl::StrAppend(&text, " ", InternalName(program.ClassOf(id)), " ", AsWord(method.name), " ",
                      AsWord(method.descriptor),
                      (method.access_flags & kAccStatic) != 0 ? " S\n" : " I\n");
    }
    for (const auto& [site, class_id] : std::map(sites_.begin(), sites_.end())) {
      const MethodId method = tables.SiteOf(site).method;
      const std::string& type = types_.at(class_id);
      add("S", {method, program.Method(method).class_id, site});
      absl::StrAppend(&text, " ", type, " ", type.find_first_not_of('['), "\n");
    }
    names_.file().Write(text);
  }

  OutputArgument names_;
  bool no_calls_ = false;
  StoredGraph* graph_ = nullptr;
  std::optional<GcEvents> events_;
  absl::flat_hash_map<ClassId, std::string> types_;
  absl::flat_hash_map<uint32_t, MethodId> methods_;
  absl::flat_hash_map<uint32_t, ClassId> sites_;  // the first class of each
};

const RegisterExporter<GcTraceExporter> kGcTrace(
    "gctrace", "Allocations, pointer updates and deaths, for simulators of collectors");

}  // namespace
}  // namespace startrail
