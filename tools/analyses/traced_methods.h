// Tells a method that never ran from one whose runs the trace could not show.
#pragma once

#include <set>

#include "tools/analyzer/model/program.h"

namespace startrail {

// Those that have a flow table, or one with instructions.
inline std::set<MethodId> TracedMethods(const Program& program, bool with_instructions = false) {
  std::set<MethodId> methods;
  const FlowTables& tables = program.tables();
  for (const Token first : program.first_tokens()) {
    const Token end = tables.EndOf(first);
    for (Token token = first; token < end; ++token) {
      if (with_instructions && tables[token].length == 0) continue;
      methods.insert(methods.end(), tables[token].method);
      break;
    }
  }
  return methods;
}

}  // namespace startrail
