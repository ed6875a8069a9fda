// Matches names against patterns in which * is any run of characters and ? is one character.
// Every other character, such as the [ and $ of class names, stands for itself.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace startrail {

enum class GlobMode : uint8_t {
  kExact,
  kIgnoreCase,
  kClassName,  // a.b.C and a/b/C are one name
};

bool IsGlob(std::string_view pattern);
bool GlobMatches(std::string_view pattern, std::string_view text, GlobMode mode);
bool AnyMatches(std::span<const std::string> patterns, std::string_view text, GlobMode mode);
bool SameIgnoringCase(std::string_view a, std::string_view b);

}  // namespace startrail
