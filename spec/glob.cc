#include "spec/glob.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "base/utf8.h"

namespace startrail {
namespace {

char Fold(char c, GlobMode mode) {
  if (mode == GlobMode::kIgnoreCase) return absl::ascii_tolower(c);
  return mode == GlobMode::kClassName && c == '/' ? '.' : c;
}

size_t NextCharacter(std::string_view text, size_t position) {
  do {
    ++position;
  } while (position < text.size() && IsUtf8Continuation(text[position]));
  return position;
}

}  // namespace

bool IsGlob(std::string_view pattern) { return pattern.find_first_of("*?") != pattern.npos; }

// Not fnmatch, which depends on the traced program's locale and gives [ a meaning. Only the last
// star is ever retried, so the time is at most the product of the lengths.
bool GlobMatches(std::string_view pattern, std::string_view text, GlobMode mode) {
  size_t in_pattern = 0;
  size_t in_text = 0;
  size_t after_star = 0;  // 0: no star yet
  size_t star_end = 0;
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    if (more && pattern[in_pattern] == '*') {
      after_star = ++in_pattern;
      star_end = in_text;
    } else if (more && pattern[in_pattern] == '?') {
      ++in_pattern;
      in_text = NextCharacter(text, in_text);
    } else if (more && Fold(pattern[in_pattern], mode) == Fold(text[in_text], mode)) {
      ++in_pattern;
      ++in_text;
    } else if (after_star != 0) {
      in_pattern = after_star;
      in_text = star_end = NextCharacter(text, star_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == pattern.npos;
}

bool AnyMatches(std::span<const std::string> patterns, std::string_view text, GlobMode mode) {
  return std::ranges::any_of(patterns, [&](auto& each) { return GlobMatches(each, text, mode); });
}

bool SameIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
}

}  // namespace startrail
