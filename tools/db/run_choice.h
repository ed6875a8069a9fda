// Picks runs by what a user types.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/db/run.h"

namespace startrail::db {

// Takes NAME and NAME=VALUE.
absl::StatusOr<std::map<std::string, std::string>> ParseTags(std::span<const std::string> words);

struct RunChoice {
  std::vector<std::string> runs;  // ids, or globs of benchmarks; none for all
  std::string jvm;                // a glob, found anywhere in the JVM's name
  std::vector<std::string> tags;  // NAME for any value, or NAME=GLOB; a run needs them all

  // In the order of `runs`, and then of the ids. Fails if one of `runs` is left with no run.
  absl::StatusOr<std::vector<RunLabel>> From(std::span<const RunLabel> all) const;
  // Says which of `jvm` and `tags` none of the runs has, with the nearest name.
  std::string WhyNone(std::span<const RunLabel> among) const;
};

}  // namespace startrail::db
