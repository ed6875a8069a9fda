#include "spec/spec_builder.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/files.h"
#include "base/utf8.h"
#include "spec/presets.h"

namespace startrail {
namespace {

// Also ends a file that uses itself.
constexpr size_t kMostLoads = 100;

// Byte-order marks and other invisible characters go, and typographic ones become plain.
std::string PlainText(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\r\n", "\n"},
                                    {"\r", "\n"},
                                    {"\uFEFF", ""},
                                    {"\u200B", ""},
                                    {"\x1A", ""},
                                    {"\u00A0", " "},
                                    {"\u2007", " "},
                                    {"\u2009", " "},
                                    {"\u202F", " "},
                                    {"\u3000", " "},
                                    {"\u201C", "\""},
                                    {"\u201D", "\""}});
}

// A spec file does not name its encoding, and iconv must be given one. Read in a wrong one, a spec
// is invalid, has NULs, or does not start with an ASCII character.
std::optional<std::string> DecodeSpec(std::string_view bytes) {
  for (const char* encoding :
       {"UTF-8", "ISO-8859-1", "UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE"}) {
    const Recoded decoded = Recode(bytes, encoding, "UTF-8").value_or(Recoded());
    std::string text = PlainText(decoded.text);
    if (decoded.complete && text.find('\0') == text.npos && absl::ascii_isascii(text[0]))
      return text;
  }
  return std::nullopt;
}

std::string DescribeUnreadable(const SpecToken& name, const std::string& path,
                               const absl::Status& status) {
  if (!absl::IsNotFound(status) || name.text.find('/') != std::string::npos) {
    return "cannot read the spec file " + Quote(path) + ": " + std::string(status.message());
  }
  std::vector<std::string_view> presets;
  for (const Preset& preset : Presets()) presets.push_back(preset.name);
  return "no preset or file is named " + Quote(name.text) + SuggestName(name.text, presets);
}

std::string Warning(const Spec& spec, const std::vector<std::string>& unavailable) {
  if (!unavailable.empty()) {
    return "these cannot be recorded, and are left out: " + absl::StrJoin(unavailable, ", ");
  }
  const bool idle =
      std::ranges::count(spec.schema.types, RecordKind::kEvent, &RecordType::kind) == 0;
  return idle ? "the spec selects no event; start it with a preset, as in 'use metrics;'" : "";
}

// By Java's custom, only a method's name follows a class's and starts with a small letter.
bool NamesMethod(std::string_view glob) {
  if (glob.find("::") != glob.npos || glob.find('(') != glob.npos) return true;
  const size_t dot = glob.rfind('.');
  if (dot == glob.npos || dot == 0 || dot + 1 == glob.size()) return false;
  const char owner = glob[glob.find_last_of("./", dot - 1) + 1];
  return (absl::ascii_isupper(owner) || owner == '*') &&
         (absl::ascii_islower(glob[dot + 1]) || glob[dot + 1] == '<');
}

SpecToken InAnyClass(SpecToken method) {
  if (method.text.find_first_of(".:") == std::string::npos) method.text.insert(0, "*.");
  return method;
}

// Values belong to the entries and exits around them.
absl::Status AddValueRecords(Schema& schema) {
  const RecordType* const entry = schema.Find("MethodEntry");
  if (entry == nullptr || entry->counted || entry->period != 1)
    return absl::InvalidArgumentError("values need every MethodEntry; add to the spec: use calls;");
  for (const RecordType& type : Catalogue()) {
    if (HoldsValues(RecordId{type.id})) schema.types.emplace_back(type).names_thread = true;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SpecBuilder::Load(const SpecToken& name, const std::filesystem::path& folder) {
  if (++loads_ > kMostLoads) {
    return name.location.Error("more than " + std::to_string(kMostLoads) +
                               " uses; does a file use itself?");
  }
  if (const Preset* preset = FindPreset(name.text)) {
    // What a preset uses in turn is none of the user's doing.
    const size_t own_loads = std::exchange(loads_, 0);
    absl::Status status = ParseText(preset->text, preset->name, /*is_preset=*/true);
    loads_ = own_loads;
    return status;
  }
  const std::string path = folder / name.text;
  absl::StatusOr<std::string> bytes = ReadFile(path, kMaxSpecBytes + 1);
  if (bytes.ok() && bytes->size() > kMaxSpecBytes) {
    bytes = absl::OutOfRangeError("it is over the limit of 1 MiB");
  }
  if (!bytes.ok()) return name.location.Error(DescribeUnreadable(name, path, bytes.status()));
  return Parse(*bytes, path);
}

absl::Status SpecBuilder::Parse(std::string_view bytes, std::string_view file_name) {
  if (first_file_.empty()) first_file_ = file_name;
  const std::optional<std::string> text = DecodeSpec(bytes);
  if (!text) {
    return Location{file_name, ""}.Error(
        "found no spec in UTF-8, UTF-16, UTF-32 or Latin-1; is this a text file?");
  }
  return ParseText(*text, file_name, /*is_preset=*/false);
}

absl::Status SpecBuilder::RecordEvents(const SpecToken& glob) {
  const auto on = [&](const char* field) {
    return Setting{{SpecToken::Kind::kWord, field, glob.location}, true};
  };
  return selection_.Apply(glob, std::array{on("recorded"), on("*")}, {}, /*from_preset=*/false);
}

absl::Status SpecBuilder::RecordHeapDumps() {
  return Parse(
      "event HeapDump* { recorded: yes; *: yes; period: 1; }"
      "event ObjectDump { recorded: yes; *: yes; period: 1; }",
      "heap dumps");
}

absl::Status SpecBuilder::AddToScope(const SpecToken& glob, bool include) {
  MethodSet& methods = (include ? scope_.include : scope_.exclude).methods;
  if (glob.text.empty()) return glob.location.Error("expected a glob, such as com.example.*");
  if (NamesMethod(glob.text)) return methods.Add(glob);
  methods.patterns.push_back({.class_glob = glob.text});
  return absl::OkStatus();
}

absl::Status SpecBuilder::AddValues(const SpecToken& method) {
  if (method.text.empty()) return method.location.Error("expected a method, such as a.B.parse");
  return values_.Add(InAnyClass(method));
}

absl::Status SpecBuilder::SetWindow(const SpecToken& place) {
  WindowEdge edge;
  edge.kind = WindowEdge::Kind::kManual;
  if (place.Is("manual")) {
    window_.start = edge;
    window_.stop.reset();
    return absl::OkStatus();
  }
  const size_t mark = std::min(place.text.rfind('#'), place.text.size());
  if (mark == 0) return place.Unexpected("METHOD#N, METHOD#each or manual");
  SpecToken method = place;
  SpecToken ordinal = place;
  method.text.resize(mark);
  method = InAnyClass(method);
  ordinal.text = mark == place.text.size() ? "1" : place.text.substr(mark + 1);
  ordinal.location.offset += mark + 1;
  absl::Status status = (ordinal.Is("each") ? window_.each : edge.methods).Add(method);
  if (!ordinal.Is("each")) {
    status.Update(ParseCount(ordinal, edge.call));
    window_.start = window_.stop = edge;
    window_.start->kind = WindowEdge::Kind::kCall;
    window_.stop->kind = WindowEdge::Kind::kReturn;
  }
  const char* conflict = status.ok() ? FindConflict(window_) : nullptr;
  return conflict == nullptr ? status : place.location.Error(conflict);
}

absl::StatusOr<Spec> SpecBuilder::Build() {
  // What does not go together has no one place.
  const auto conflict = [file = first_file_](absl::string_view cause) {
    return absl::InvalidArgumentError(absl::StrCat(file, file.empty() ? "" : ": ", cause));
  };
  if (!window_.each.empty()) {
    // The writer follows these.
    absl::Status status = Parse("event Task* { recorded: yes; *: yes; period: 1; }", "each");
    if (!status.ok()) return status;
  }
  if (!heap_dump_methods_.empty() || window_.IsManual()) {
    if (absl::Status status = RecordHeapDumps(); !status.ok()) return status;
  }
  Spec spec{selection_.BuildSchema(), scope_, window_, heap_dump_methods_, values_, ""};
  if (!values_.empty()) {
    if (absl::Status status = AddValueRecords(spec.schema); !status.ok())
      return conflict(status.message());
  }
  const bool sees_all = scope_.CoversAllCode() && scope_.CoversAllThreads() && window_.IsWholeRun();
  if (spec.Wants(RecordId::kObjectGraph) && !sees_all) {
    return conflict("the object graph needs every write, so it goes with no scope and no window");
  }
  // Counters cannot tell a new exception from one that went through code outside the scope.
  for (RecordType& type : spec.schema.types) {
    if (RecordId{type.id} == RecordId::kPathCounts && !scope_.CoversAllCode())
      type.fields.pop_back();
  }
  spec.warning = Warning(spec, selection_.Unavailable());
  return spec;
}

}  // namespace startrail
