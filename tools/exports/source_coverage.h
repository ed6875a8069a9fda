// Sums the counts of methods into those of their source files' lines, branches and methods.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/code.h"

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
bool AddMethod(SourceCoverage& files, const std::string& name, const ClassFile& file,
               const Code& code, const MethodRuns& runs);

}  // namespace startrail
