// Reads the XML that `startrail metrics --format xml` writes, and that of *J.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/db/run.h"

namespace startrail::db {

// One run for each `benchmark` element, without benchmark, JVM or tags. An error starts with
// `source` and a line number.
absl::StatusOr<std::vector<Run>> ParseResultsXml(std::string_view bytes, const std::string& source);

// The same for a file.
absl::StatusOr<std::vector<Run>> ReadResultsXml(const std::string& path);

}  // namespace startrail::db
