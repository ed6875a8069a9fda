// Finds the patterns of a trace's spec that matched nothing in its run.
#pragma once

#include "tools/analyzer/operation.h"

namespace startrail {

// Fills in `unmatched` and `selection`. A trace describes every class, method and thread whatever
// its scope, so the program must be that of the whole trace.
void MatchSpec(const TraceView& trace, Coverage& coverage);

}  // namespace startrail
