// Writes the part of an HPROF file that comes before the objects: names, stacks, classes and roots.
#pragma once

#include <cstdint>

#include "tools/heap/dump.h"
#include "tools/heap/hprof_output.h"

namespace startrail {

// The empty stack trace that objects name as where they were made.
inline constexpr uint32_t kHprofEmptyStack = 1;

void WriteHprofOutline(const Dump& dump, HprofOutput& out);

}  // namespace startrail
