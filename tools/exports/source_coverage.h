// Sums the counts of methods into those of their source files' lines, branches and methods.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/code.h"
#include "tools/analyses/branch_counts.h"
#include "tools/analyses/source_places.h"

namespace startrail {

struct FileCoverage {
  struct Function {
    uint32_t line = 0;
    uint64_t calls = 0;
  };
  struct Choice {
    uint64_t executions = 0;
    std::vector<uint64_t> ways;
  };

  std::map<std::string, Function> functions;
  std::map<uint32_t, uint64_t> lines;
  std::map<std::tuple<uint32_t, std::string, uint16_t>, Choice> choices;  // line, method, offset
};

// What one method did. All is zero by default.
struct MethodRuns {
  uint64_t entries = 0;
  std::span<const uint64_t> counts = {};                       // by instruction, or empty
  std::function<uint64_t(size_t from, size_t to)> taken = {};  // needed with counts
};

// By path, as in a/b/C.java.
using SourceCoverage = std::map<std::string, FileCoverage>;

// `name` tells the method from all others. False if it has no line numbers.
inline bool AddMethod(SourceCoverage& files, const std::string& name, const ClassFile& file,
                      const Code& code, const MethodRuns& runs) {
  const std::vector<uint32_t> lines = LineNumbers(file, code);
  const auto first_line = std::ranges::find_if(lines, [](uint32_t line) { return line != 0; });
  if (first_line == lines.end()) return false;
  FileCoverage& coverage = files[SourcePathOf(file)];
  FileCoverage::Function& function = coverage.functions[name];
  if (function.calls == 0) function.line = *first_line;
  for (size_t i = first_line - lines.begin(); i < runs.counts.size(); ++i) {
    if (runs.counts[i] == 0) continue;
    // A frame that was entered before a window runs without an entry, and from a later line.
    if (function.calls == 0) function.line = lines[i];
    function.calls += std::max<uint64_t>(runs.entries, 1);
    break;
  }

  std::map<uint32_t, uint64_t> executions;
  for (size_t i = first_line - lines.begin(); i < lines.size(); ++i) {
    const uint64_t count = runs.counts.empty() ? 0 : runs.counts[i];
    executions[lines[i]] = std::max(executions[lines[i]], count);
    const std::vector<uint16_t> ways = WaysOf(code, i);
    if (ways.size() < 2) continue;
    FileCoverage::Choice& choice = coverage.choices[{lines[i], name, code.instructions[i].offset}];
    choice.executions += count;
    choice.ways.resize(std::max(choice.ways.size(), ways.size()));
    for (size_t way = 0; count != 0 && way < ways.size(); ++way) {
      choice.ways[way] += runs.taken(i, ways[way]);
    }
  }
  for (const auto& [line, count] : executions) coverage.lines[line] += count;
  return true;
}

}  // namespace startrail
