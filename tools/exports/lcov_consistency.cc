#include "tools/exports/lcov_consistency.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <string_view>

namespace startrail {
namespace {

// lcov gives these no range of their own.
bool IsLambda(std::string_view name) { return name.find(".lambda$") != std::string_view::npos; }

bool AnyLineRan(const FileCoverage& file, uint32_t first, uint32_t end) {
  return std::any_of(file.lines.lower_bound(first), file.lines.lower_bound(end),
                     [](const auto& line) { return line.second != 0; });
}

}  // namespace

std::vector<uint32_t> DropUnreachedChoices(FileCoverage& file) {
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

void MoveUncalledFunctions(FileCoverage& file) {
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
