// Words what a result leaves out although the trace is sound.
#pragma once

#include <string>
#include <vector>

#include "proto/trace_reader.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// One unescaped line for unread parts, a window, sampling, each loss and untraced code.
std::vector<std::string> CoverageNotes(const TraceReader& reader, const Coverage& coverage);

}  // namespace startrail
