// Makes runs of the XML that `startrail metrics --format xml` writes, and that of *J.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/db/run.h"

namespace startrail::db {

// One run for each `benchmark` element, without benchmark, JVM or tags. An error starts with
// `path` and a line number.
absl::StatusOr<std::vector<Run>> ReadResultsXml(const std::string& path);

// `xml` is the metrics as WriteMetrics gives them, so that a trace and its XML cannot come to
// be stored differently. `notes` are its problems, and what else it leaves out.
absl::StatusOr<Run> RunOfTrace(std::string_view xml, const std::string& source,
                               const std::string& jvm, const std::vector<std::string>& notes);

// The file's name without its folder, extension and part number; empty for stdin and sockets.
std::string DefaultBenchmark(const std::string& source);

}  // namespace startrail::db
