// lcov 2 refuses a file whose lines, branches and functions seem to contradict each other. It takes
// a line for one statement and a function for one range of lines, and Java's are neither.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "tools/exports/source_coverage.h"

namespace startrail {

// lcov gives these no range of their own.
inline bool IsLambda(std::string_view name) {
  return name.find(".lambda$") != std::string_view::npos;
}

inline bool AnyLineRan(const FileCoverage& file, uint32_t first, uint32_t end) {
  return std::any_of(file.lines.lower_bound(first), file.lines.lower_bound(end),
                     [](const auto& line) { return line.second != 0; });
}

// If a line that ran has branches, one must have been taken. None is when they are in a lambda that
// was never called, or after a call that threw. Drops those, and gives their lines.
inline std::vector<uint32_t> DropUnreachedChoices(FileCoverage& file) {
  std::set<uint32_t> unreached;
  for (const auto& [key, choice] : file.choices) {
    if (file.lines.at(std::get<0>(key)) != 0) unreached.insert(std::get<0>(key));
  }
  for (const auto& [key, choice] : file.choices) {
    if (std::ranges::max(choice.ways) != 0) unreached.erase(std::get<0>(key));
  }
  std::erase_if(file.choices,
                [&](const auto& choice) { return unreached.contains(std::get<0>(choice.first)); });
  return {unreached.begin(), unreached.end()};
}

// A function reaches to the start of the next, and no line of one that was never called may have
// run. Some have, if an outer method or a field's initialiser goes on after it. Gives such a
// function the line of one that was called; functions on one line keep their own counts. The record
// that states a last line would serve too, but lcov 1 misreads it.
inline void MoveUncalledFunctions(FileCoverage& file) {
  std::set<uint32_t> called;
  std::map<uint32_t, std::vector<FileCoverage::Function*>> starts;
  for (auto& [name, function] : file.functions) {
    if (function.calls != 0) called.insert(function.line);
    if (!IsLambda(name)) starts[function.line].push_back(&function);
  }
  // From the last, as the function before one that moves then reaches further.
  uint32_t end = UINT32_MAX;
  for (auto start = starts.rbegin(); start != starts.rend() && !called.empty(); ++start) {
    const auto& [line, functions] = *start;
    if (called.contains(line) || !AnyLineRan(file, line, end)) {
      end = line;
      continue;
    }
    const auto after = called.upper_bound(line);
    const uint32_t nearest = after == called.begin() ? *after : *std::prev(after);
    for (FileCoverage::Function* function : functions) function->line = nearest;
  }
}

}  // namespace startrail
