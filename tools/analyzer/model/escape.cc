#include "tools/analyzer/escape.h"

#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace startrail {
namespace {

struct Character {
  uint32_t code;
  size_t size;
};

// Unlike a strict decoder, this one lets surrogates through.
std::optional<Character> FirstCharacter(std::string_view text) {
  static constexpr std::array<uint32_t, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return Character{lead, 1};
  if (lead < 0xc0 || lead >= 0xf8) return std::nullopt;
  const size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (size > text.size()) return std::nullopt;
  uint32_t code = lead & (0x7fU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | (next & 0x3f);
  }
  if (code < kLeastCode[size] || code > 0x10ffff) return std::nullopt;
  return Character{code, size};
}

bool NeedsEscape(uint32_t code) {
  const auto within = [code](uint32_t low, uint32_t high) { return code >= low && code <= high; };
  return code < 0x20 || within(0x7f, 0x9f) ||  // controls
         within(0x2028, 0x202e) ||             // line breaks and direction overrides
         within(0x2066, 0x2069) ||             // direction isolates
         within(0xd800, 0xdfff) || within(0xfffe, 0xffff);
}

void AppendEscaped(std::string& out, std::string_view text, bool json) {
  while (!text.empty()) {
    const std::optional<Character> character = FirstCharacter(text);
    if (!character) {
      out += json ? "\\ufffd" : absl::StrFormat("\\x%02x", static_cast<uint8_t>(text[0]));
      text.remove_prefix(1);
      continue;
    }
    const uint32_t code = character->code;
    if (code == '\\' || (json && code == '"')) {
      out += {'\\', text[0]};
    } else if (!NeedsEscape(code)) {
      out += text.substr(0, character->size);
    } else if (code == '\t' || code == '\n' || code == '\r') {
      out += code == '\t' ? "\\t" : code == '\n' ? "\\n" : "\\r";
    } else {
      absl::StrAppendFormat(&out, "\\u%04x", code);
    }
    text.remove_prefix(character->size);
  }
}

}  // namespace

std::string EscapeText(std::string_view text) {
  std::string out;
  AppendEscaped(out, text, /*json=*/false);
  return out;
}

std::string EscapeCell(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  const bool special = first != std::string_view::npos &&
                       std::string_view("=+-@\"'").find(text[first]) != std::string_view::npos;
  std::string out = special ? "'" : "";
  AppendEscaped(out, text, /*json=*/false);
  return out;
}

std::string EscapeCsv(std::string_view text) {
  std::string cell = EscapeCell(text);
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

std::string QuoteJson(std::string_view text) {
  std::string out = "\"";
  AppendEscaped(out, text, /*json=*/true);
  out += '"';
  return out;
}

std::string EscapeXml(std::string_view text) {
  return absl::StrReplaceAll(
      EscapeText(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}});
}

}  // namespace startrail
