// Turns --at into the call that a replay is to keep.
#pragma once

#include "absl/status/status.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/run_part.h"

namespace startrail {

// Sets `part.call` from `part.at`, if that is given. It leaves the reader where it is.
absl::Status ChooseCall(const TraceReader& reader, RunPart& part);

}  // namespace startrail
