// What the opening comment of each listed program demands of its trace.
#pragma once

#include <string>

#include "tests/end_to_end/harness/java.h"

namespace startrail {

// The expected numbers follow from the program's source or from what it prints. The trace has at
// least what spec=metrics records. A program that has no demands fails the test.
void ExpectTraceMeetsDemands(const std::string& program, const TracedRun& run);

}  // namespace startrail
