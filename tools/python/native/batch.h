// What a pass over a trace hands to Python: plain numbers, and the names that they refer to.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tools/analyzer/model/program.h"

namespace startrail::python {

struct Batch {
  std::vector<std::pair<ThreadId, ThreadInfo>> threads;
  std::vector<std::pair<ClassId, ClassInfo>> classes;
  std::vector<std::pair<MethodId, MethodInfo>> methods;
  std::vector<uint64_t> cells;     // whole rows, in the layout of the job that made them
  std::vector<std::string> texts;  // cells refer to these by index

  bool empty() const {
    return cells.empty() && texts.empty() && threads.empty() && classes.empty() && methods.empty();
  }
};

}  // namespace startrail::python
