// The tables that `startrail db list`, `compare` and `query` print.
#pragma once

#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/db/database.h"
#include "tools/db/run.h"

namespace startrail::db {

// Formats are those of TableWriter.
void WriteRuns(std::span<const RunLabel> runs, const std::string& format, std::ostream& out);

struct ComparisonOptions {
  std::string space = "whole";
  std::vector<std::string> metrics;  // globs, or names as `metrics --metric` takes; none for all
  std::string format = "text";
};

// A row for each metric or bin, a column for each run, and how each differs from the first. Fails,
// and writes nothing, if none of the runs has the space or one of the metrics.
absl::Status WriteComparison(std::span<const Run> runs, const ComparisonOptions& options,
                             std::ostream& out);

absl::Status WriteAnswer(Database& database, Query query, const std::string& format,
                         std::ostream& out);

}  // namespace startrail::db
