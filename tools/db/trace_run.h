// Makes a run of a trace's metrics.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/db/run.h"

namespace startrail::db {

// `xml` is the metrics as WriteMetrics gives them, so that a trace and its XML cannot come to
// be stored differently. `notes` are its problems, and what else it leaves out.
absl::StatusOr<Run> RunOfTrace(std::string_view xml, const std::string& source,
                               const std::string& jvm, const std::vector<std::string>& notes);

// The file's name without its folder, extension and part number; empty for stdin and sockets.
std::string DefaultBenchmark(const std::string& source);

}  // namespace startrail::db
