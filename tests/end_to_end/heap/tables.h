// Reads what `startrail heap` prints.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {

using Row = std::vector<std::string>;

// Without the header.
inline std::vector<Row> Rows(const std::string& tsv) {
  std::vector<Row> rows;
  for (const absl::string_view line : absl::StrSplit(tsv, '\n', absl::SkipEmpty())) {
    rows.push_back(absl::StrSplit(line, '\t'));
  }
  if (!rows.empty()) rows.erase(rows.begin());
  return rows;
}

inline Row Column(const std::string& tsv, size_t column) {
  Row cells;
  for (const Row& row : Rows(tsv)) cells.push_back(row.at(column));
  return cells;
}

// The numbers of each row of a histogram by class.
using ClassTotals = std::map<std::string, std::vector<int64_t>>;

inline ClassTotals ByClass(const std::string& tsv) {
  ClassTotals totals;
  for (const Row& row : Rows(tsv)) {
    for (size_t i = 1; i < row.size(); ++i) totals[row[0]].push_back(std::stoll(row[i]));
  }
  return totals;
}

inline int64_t CountOf(const ClassTotals& totals, const std::string& name) {
  return totals.contains(name) ? totals.at(name)[0] : 0;
}

inline std::string Output(const Argv& arguments) {
  const Outcome tool = Startrail(arguments);
  EXPECT_EQ(tool.exit_code, 0) << tool.err;
  return tool.out;
}

// The trace may still be growing.
inline size_t Events(const std::string& trace, const std::string& name) {
  const std::string lines = Startrail({"print", trace, "--event", name}).out;
  return std::count(lines.begin(), lines.end(), '\n');
}

inline bool Has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace startrail
