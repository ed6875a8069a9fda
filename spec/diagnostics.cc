#include "spec/diagnostics.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/utf8.h"

namespace startrail {
namespace {

constexpr size_t kLongestQuote = 240;
constexpr size_t kMostNamesListed = 16;

// Insertions, deletions, changes and swaps of neighbours, ignoring letter case. A star in `typed`
// is any run of characters. With `skips_qualifier`, `name` may start after any dot or dollar.
size_t EditDistance(std::string_view typed, std::string_view name, bool skips_qualifier) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(typed[i - 1]) == absl::ascii_tolower(name[j - 1]);
  };
  std::vector<size_t> row(name.size() + 1);
  for (size_t j = 1; j <= name.size(); ++j) {
    row[j] = skips_qualifier && (name[j - 1] == '.' || name[j - 1] == '$') ? 0 : row[j - 1] + 1;
  }
  std::vector<size_t> above(row.size());
  std::vector<size_t> two_above(row.size());
  for (size_t i = 1; i <= typed.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    const size_t gap = typed[i - 1] == '*' ? 0 : 1;
    row[0] = above[0] + gap;
    for (size_t j = 1; j <= name.size(); ++j) {
      row[j] = std::min({above[j] + gap, row[j - 1] + gap, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// Less is nearer. People forget a package, and get the start of a word right more often than its
// end.
auto Remoteness(std::string_view typed, std::string_view name) {
  const auto common = std::ranges::mismatch(typed, name).in1 - typed.begin();
  return std::tuple(EditDistance(typed, name, /*skips_qualifier=*/true),
                    EditDistance(typed, name, /*skips_qualifier=*/false), -common, name.size());
}

void AppendEscaped(std::string_view text, std::string& message) {
  for (const char c : text) {
    if (absl::ascii_iscntrl(c)) {
      absl::StrAppend(&message, "\\x", absl::Hex(c, absl::kZeroPad2));
    } else {
      message += c;
    }
  }
}

}  // namespace

absl::Status Location::Error(std::string_view cause) const {
  if (file_name.empty()) return absl::InvalidArgumentError(std::string(cause));
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const size_t column = CountCharacters(line) + 1;
  std::string message;
  AppendEscaped(file_name, message);
  absl::StrAppend(&message, ":", std::ranges::count(before, '\n') + 1, ":", column, ": ");
  return absl::InvalidArgumentError(message.append(cause));
}

std::string Quote(std::string_view text) {
  const size_t length = CutToBytes(text, kLongestQuote).size();
  std::string quoted = "'";
  AppendEscaped(text.substr(0, length), quoted);
  return quoted + (length < text.size() ? "...'" : "'");
}

std::string SuggestName(std::string_view wrong, std::span<const std::string_view> names) {
  if (names.empty()) return "";
  wrong = wrong.substr(0, kLongestQuote);
  std::string_view nearest = names[0];
  auto least = Remoteness(wrong, nearest);
  for (const std::string_view name : names.subspan(1)) {
    const auto remoteness = Remoteness(wrong, name);
    if (remoteness < least) std::tie(least, nearest) = std::tie(remoteness, name);
  }
  const size_t edits = std::get<0>(least);
  if (2 * edits <= std::clamp(nearest.size(), wrong.size(), wrong.size() + edits)) {
    return "; did you mean " + Quote(nearest) + "?";
  }
  std::string message = "; the nearest is " + Quote(nearest);
  if (names.size() > kMostNamesListed) return message;
  for (size_t i = 0; i < names.size(); ++i)
    message.append(i == 0 ? " of: " : ", ").append(names[i]);
  return message;
}

}  // namespace startrail
