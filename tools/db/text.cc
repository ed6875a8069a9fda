#include "tools/db/text.h"

#include <charconv>
#include <cstdint>
#include <optional>

#include "base/utf8.h"
#include "tools/analyzer/escape.h"

namespace startrail::db {
namespace {

constexpr uint32_t kReplacement = 0xfffd;

// Takes what follows a backslash, if that is an escape.
std::optional<uint32_t> TakeEscape(std::string_view& rest) {
  if (rest.empty()) return std::nullopt;
  if (const size_t simple = std::string_view("\\tnr").find(rest[0]); simple != rest.npos) {
    rest.remove_prefix(1);
    return "\\\t\n\r"[simple];
  }
  const size_t digits = rest[0] == 'u' ? 4 : rest[0] == 'x' ? 2 : 0;
  if (digits == 0 || rest.size() <= digits) return std::nullopt;
  uint32_t code = 0;
  const char* end = rest.data() + 1 + digits;
  if (std::from_chars(rest.data() + 1, end, code, 16).ptr != end) return std::nullopt;
  rest.remove_prefix(1 + digits);
  return digits == 2 ? kReplacement : code;
}

std::string UndoEscapes(std::string_view escaped) {
  std::string out;
  while (!escaped.empty()) {
    const char next = escaped[0];
    escaped.remove_prefix(1);
    if (const std::optional<uint32_t> code = next == '\\' ? TakeEscape(escaped) : std::nullopt) {
      const bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
      AppendUtf8(*code == 0 || is_surrogate ? kReplacement : *code, out);
    } else {
      out.push_back(next);
    }
  }
  return out;
}

}  // namespace

std::string Storable(std::string_view text) { return UndoEscapes(EscapeText(text)); }

std::string Unescape(std::string_view escaped) { return Storable(UndoEscapes(escaped)); }

}  // namespace startrail::db
