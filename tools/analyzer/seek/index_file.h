// Keeps the index of a trace in a file: beside the trace, or else in the user's cache folder.
#pragma once

#include "absl/status/statusor.h"
#include "tools/analyzer/seek/index_builder.h"

namespace startrail {

// Loads the index if it is sound and belongs to the trace as it is now. Otherwise builds it with
// the reader, which must be at its start, and saves it if that can be done.
absl::StatusOr<IndexWithArchive> LoadOrBuildIndex(TraceReader& reader);

}  // namespace startrail
