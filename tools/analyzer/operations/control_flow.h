// Tests paths against the bytecode that they claim to run through.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tools/analyzer/model/program.h"

namespace startrail {

// Positions are indexes of instructions.
struct PathShape {
  const MethodCode* code = nullptr;  // null if the path is not in the trace's bytecode
  uint16_t first = 0;
  uint16_t last = 0;
  const char* fault = nullptr;  // why the bytecode does not allow the path, if it does not
  // The checker's latest findings: one more than an instruction that the path may follow, and a
  // class that is known.
  int follows = 0;
  ClassId known_class = ClassId::kNone;
};

// For a path that has instructions.
PathShape ShapeOf(const Program& program, Token token);

// Whether instruction `to` can run straight after `from`, when that does not throw.
bool CanFollow(const Code& code, size_t from, size_t to);

// Whether `handler` is where an exception from instruction `thrower` can go.
bool CanCatch(const Code& code, size_t thrower, size_t handler);

}  // namespace startrail
