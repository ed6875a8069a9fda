// Reads and compares the tables that `startrail counts` and the oracle print.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"

namespace startrail {

// Each row's count, under the columns before it joined by spaces: "a.B run ()V 0 return".
using Counts = std::map<std::string, uint64_t>;

// The rows of the classes whose names start with the prefix. A lambda's hidden class, whose name
// differs from run to run, is not one of them.
Counts ParseCounts(const std::string& tsv, std::string_view class_prefix);

// The total of the rows whose keys match, where * is any text: Sum(counts, "a.B run * idiv").
uint64_t Sum(const Counts& counts, const std::string& glob);

// Those that are not empty.
std::vector<std::string> LinesOf(const std::string& text);

// How often `part` is in `text`.
size_t Occurrences(std::string_view text, std::string_view part);

// Fails with the first rows that differ, or if there are no rows to compare.
testing::AssertionResult SameCounts(const Counts& actual, const Counts& expected);

}  // namespace startrail
