// Tells a method that never ran from one whose runs the trace could not show.
#pragma once

#include <set>

#include "tools/analyzer/program.h"

namespace startrail {

// Those that have a flow table, or one with instructions.
inline std::set<MethodId> TracedMethods(const Program& program, bool with_instructions = false) {
  std::set<MethodId> methods;
  for (Token token = 1; token < program.tables().size(); ++token) {
    const Path* path = program.tables().Find(token);
    if (path == nullptr || (with_instructions && path->length == 0)) continue;
    methods.insert(methods.end(), path->method);
  }
  return methods;
}

}  // namespace startrail
