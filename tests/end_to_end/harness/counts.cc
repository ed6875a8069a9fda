#include "tests/end_to_end/harness/counts.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include "absl/strings/str_split.h"
#include "spec/glob.h"

namespace startrail {
namespace {

constexpr size_t kMostDifferencesShown = 25;

std::vector<std::string> CellsOf(const std::string& line) {
  std::vector<std::string> columns;
  std::istringstream stream(line);
  for (std::string column; std::getline(stream, column, '\t');) columns.push_back(column);
  return columns;
}

}  // namespace

Counts ParseCounts(const std::string& tsv, std::string_view class_prefix) {
  std::istringstream lines(tsv);
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> header = CellsOf(line);
  const size_t count_column = std::ranges::find(header, "count") - header.begin();
  EXPECT_LT(count_column, header.size()) << "not a header: " << line;

  Counts counts;
  while (std::getline(lines, line)) {
    if (!line.starts_with(class_prefix)) continue;
    const std::vector<std::string> columns = CellsOf(line);
    if (columns.at(0).find("$$Lambda") != std::string::npos) continue;
    std::string key = columns[0];
    for (size_t i = 1; i < count_column; ++i) key += " " + columns.at(i);
    counts[key] += std::stoull(columns.at(count_column));
  }
  return counts;
}

uint64_t Sum(const Counts& counts, const std::string& glob) {
  uint64_t total = 0;
  for (const auto& [key, count] : counts) {
    if (GlobMatches(glob, key, GlobMode::kExact)) total += count;
  }
  return total;
}

std::vector<std::string> LinesOf(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

size_t Occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size())
    ++count;
  return count;
}

testing::AssertionResult SameCounts(const Counts& actual, const Counts& expected) {
  if (expected.empty()) return testing::AssertionFailure() << "no counts to compare with";
  std::map<std::string, std::pair<uint64_t, uint64_t>> rows;
  for (const auto& [key, count] : actual) rows[key].first = count;
  for (const auto& [key, count] : expected) rows[key].second = count;
  size_t differences = 0;
  std::ostringstream shown;
  for (const auto& [key, row] : rows) {
    if (row.first == row.second || ++differences > kMostDifferencesShown) continue;
    shown << "\n  " << key << ": " << row.first << ", expected " << row.second;
  }
  if (differences == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << differences << " of " << rows.size() << " rows differ:" << shown.str();
}

}  // namespace startrail
