#include "spec/diagnostics.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "spec/text.h"

namespace startrail {
namespace {

constexpr size_t kLongestQuote = 240;
constexpr size_t kMostNamesListed = 16;

// Insertions, deletions, changes and swaps of neighbours, ignoring letter case.
size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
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
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const size_t column = line.size() - std::ranges::count_if(line, IsUtf8Continuation) + 1;
  std::string message;
  AppendEscaped(file_name, message);
  absl::StrAppend(&message, ":", std::ranges::count(before, '\n') + 1, ":", column, ": ");
  return absl::InvalidArgumentError(message.append(cause));
}

std::string Quote(std::string_view text) {
  size_t length = std::min(text.size(), kLongestQuote);
  while (length > 0 && length < text.size() && IsUtf8Continuation(text[length])) --length;
  std::string quoted = "'";
  AppendEscaped(text.substr(0, length), quoted);
  return quoted + (length < text.size() ? "...'" : "'");
}

std::string SuggestName(std::string_view wrong, std::span<const std::string_view> names) {
  if (names.empty()) return "";
  wrong = wrong.substr(0, kLongestQuote);
  const std::string_view nearest =
      std::ranges::min(names, {}, [&](std::string_view name) { return EditDistance(wrong, name); });
  if (2 * EditDistance(wrong, nearest) <= std::max(wrong.size(), nearest.size())) {
    return "; did you mean " + Quote(nearest) + "?";
  }
  std::string message = "; the nearest is " + Quote(nearest);
  if (names.size() > kMostNamesListed) return message;
  for (size_t i = 0; i < names.size(); ++i)
    message.append(i == 0 ? " of: " : ", ").append(names[i]);
  return message;
}

}  // namespace startrail
