// startrail export gctrace: a line for each event, as simulators of Elephant Tracks' traces read
// it.
#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/bounded_cache.h"
#include "base/temporary_file.h"
#include "classfile/class_file.h"
#include "tools/analyzer/escape.h"
#include "tools/command/output_argument.h"
#include "tools/exports/exporter.h"
#include "tools/graph/gc_events.h"

namespace startrail {
namespace {

constexpr size_t kSiteBytesInMemory = size_t{1} << 20;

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

void AppendIds(std::string& line, std::initializer_list<Value> ids) { AppendHex(line, ids, " 0x"); }

template <typename Entities>
std::set<typename Entities::key_type> SortedIds(const Entities& entities) {
  std::set<typename Entities::key_type> ids;
  for (const auto& [id, info] : entities) ids.insert(id);
  return ids;
}

// Empty for a method without code.
std::string MethodLine(const Program& program, MethodId id) {
  const MethodInfo& method = program.Method(id);
  if ((method.access_flags & (kAccAbstract | kAccNative)) != 0) return "";
  std::string line = "N";
  AppendIds(line, {id, method.class_id});
  absl::StrAppend(&line, " ", InternalName(program.ClassOf(id)), " ", AsWord(method.name), " ",
                  AsWord(method.descriptor),
                  (method.access_flags & kAccStatic) != 0 ? " S\n" : " I\n");
  return line;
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
    sites_ = {};  // of a rehearsal
    site_lines_.clear();
    absl::Status status = events_->ForEach(!no_calls_, [&](const GcEvent& event) {
      line = static_cast<char>(event.kind);
      Describe(trace.program, event, line);
      AppendHex(line, {event.thread});
      return out.Write(line += '\n');
    });
    if (names_.empty() || out.is_rehearsal() || !status.ok()) return status;
    return names_.Close(WriteNames(trace.program));
  }

  void Describe(const Program& program, const GcEvent& event, std::string& line) {
    using enum GcEvent::Kind;
    if (event.kind == kDeath) return AppendHex(line, {event.object});
    if (event.kind == kUpdate)
      return AppendHex(line, {event.old_target, event.object, event.target, event.field});
    if (event.kind == kEntry || event.kind == kExit || event.kind == kExitByException) {
      AppendHex(line, {event.place.method, event.object});
      if (event.kind == kExitByException) AppendHex(line, {event.target});
      return;
    }
    const std::string& type =
        types_.Get(event.class_id, [&](ClassId id) { return DescriptorOf(program.Class(id)); });
    AppendHex(line, {event.object, event.size});
    line.append(" ").append(type);
    AppendHex(line, {event.site, event.length});
    if (!event.first_at_site || event.site == 0 || names_.empty()) return;
    const MethodId method = event.place.method;
    AppendIds(site_lines_ += "S", {method, program.Method(method).class_id, event.site});
    absl::StrAppend(&site_lines_, " ", type, " ", type.find_first_not_of('['), "\n");
    if (site_lines_.size() > kSiteBytesInMemory) sites_.Append(std::exchange(site_lines_, ""));
  }

  std::string ClassLines(ClassId id, const ClassInfo& type) {
    const std::string name = InternalName(type);
    const GraphFields::OfClass& fields = graph_->fields().Of(id);
    std::string text = "C";
    AppendIds(text, {id});
    text += " " + name;
    if (fields.super != ClassId::kNone) AppendIds(text, {fields.super});
    text += '\n';
    for (const GraphField& field : fields.declared) {
      AppendIds(text += field.is_static ? "F S" : "F I", {field.number});
      AppendIds(text += " " + AsWord(field.name), {id});
      absl::StrAppend(&text, " ", name, " ", AsWord(field.descriptor), "\n");
    }
    return text;
  }

  absl::Status WriteNames(const Program& program) {
    program.AnyBlock([&](const Program& block) {
      for (const ClassId id : SortedIds(block.classes()))
        names_.file().Write(ClassLines(id, block.Class(id)));
      return false;
    });
    program.AnyBlock([&](const Program& block) {
      for (const MethodId id : SortedIds(block.methods()))
        names_.file().Write(MethodLine(block, id));
      return false;
    });
    sites_.Append(site_lines_);
    absl::Status status = sites_.ForEach([&](std::string_view lines) {
      names_.file().Write(lines);
      return absl::OkStatus();
    });
    status.Update(graph_->fields().status());
    return status;
  }

  OutputArgument names_;
  bool no_calls_ = false;
  StoredGraph* graph_ = nullptr;
  std::optional<GcEvents> events_;
  BoundedCache<ClassId, std::string> types_;
  // The names of sites come last, and wait in here.
  Spool sites_;
  std::string site_lines_;
};

const RegisterExporter<GcTraceExporter> kGcTrace(
    "gctrace", "Allocations, pointer updates and deaths, for simulators of collectors");

}  // namespace
}  // namespace startrail
