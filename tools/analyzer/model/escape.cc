#include "tools/analyzer/escape.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/utf8.h"

namespace startrail {
namespace {

bool NeedsEscape(uint32_t code) {
  const auto within = [code](uint32_t low, uint32_t high) { return code >= low && code <= high; };
  return code < 0x20 || within(0x7f, 0x9f) ||  // controls
         within(0x2028, 0x202e) ||             // line breaks and direction overrides
         within(0x2066, 0x2069) ||             // direction isolates
         within(0xd800, 0xdfff) || within(0xfffe, 0xffff);
}

void AppendEscaped(std::string& out, std::string_view text, bool json) {
  while (!text.empty()) {
    const std::optional<Utf8Character> character = FirstCharacter(text);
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

std::string EscapeTextAnd(std::string_view text, std::string_view characters) {
  std::vector<std::pair<std::string, std::string>> escapes;
  for (const char character : characters) {
    escapes.emplace_back(std::string(1, character), absl::StrFormat("\\u%04x", character));
  }
  return absl::StrReplaceAll(EscapeText(text), escapes);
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
