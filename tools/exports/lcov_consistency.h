// lcov 2 refuses a file whose lines, branches and functions seem to contradict each other. It takes
// a line for one statement and a function for one range of lines, and Java's are neither.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/exports/source_coverage.h"

namespace startrail {

// If a line that ran has branches, one must have been taken. None is when they are in a lambda that
// was never called, or after a call that threw. Drops those, and gives their lines.
std::vector<uint32_t> DropUnreachedChoices(FileCoverage& file);

// A function reaches to the start of the next, and no line of one that was never called may have
// run. Some have, if an outer method or a field's initialiser goes on after it. Gives such a
// function the line of one that was called; functions on one line keep their own counts. The record
// that states a last line would serve too, but lcov 1 misreads it.
void MoveUncalledFunctions(FileCoverage& file);

}  // namespace startrail
