#include "spec/spec_builder.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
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

}  // namespace

absl::Status SpecBuilder::Load(const SpecToken& name, const std::filesystem::path& folder) {
  if (++loads_ > kMostLoads) {
    return name.location.Error("more than " + std::to_string(kMostLoads) +
                               " uses; does a file use itself?");
  }
  if (const Preset* preset = FindPreset(name.text)) {
    return ParseText(preset->text, preset->name, /*is_preset=*/true);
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

absl::StatusOr<Spec> SpecBuilder::Build() {
  if (!heap_dump_methods_.empty()) {
    if (absl::Status status = RecordHeapDumps(); !status.ok()) return status;
  }
  Spec spec{selection_.BuildSchema(), scope_, window_, heap_dump_methods_, ""};
  // Counters cannot tell a new exception from one that went through code outside the scope.
  for (RecordType& type : spec.schema.types) {
    if (RecordId{type.id} == RecordId::kPathCounts && !scope_.CoversAllCode())
      type.fields.pop_back();
  }
  spec.warning = Warning(spec, selection_.Unavailable());
  return spec;
}

}  // namespace startrail
