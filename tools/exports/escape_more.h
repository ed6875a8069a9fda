// For formats that give a meaning to some characters and have no escapes of their own.
#pragma once

#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "tools/analyzer/escape.h"

namespace startrail {

// EscapeText, with \uXXXX for these ASCII characters too.
inline std::string EscapeTextAnd(std::string_view text, std::string_view characters) {
  std::string escaped;
  for (const char character : EscapeText(text)) {
    if (characters.find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      absl::StrAppendFormat(&escaped, "\\u%04x", character);
    }
  }
  return escaped;
}

}  // namespace startrail
