// The bytecode of a method with its counts, and its source.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/viewer/queries/json.h"
#include "tools/viewer/queries/source_path.h"

namespace startrail::viewer {

// `name` is that of a method, of a site, or of a class, which stands for its busiest method.
absl::StatusOr<JsonObject> DescribeCode(const TraceIndex& index, const SourcePath& sources,
                                        const std::string& name);

}  // namespace startrail::viewer
