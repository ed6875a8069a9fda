// One file that the viewer shows: a trace, a Python profiler's results, or a metrics database.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "tools/db/database.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/viewer/queries/calls.h"
#include "tools/viewer/queries/deaths.h"
#include "tools/viewer/queries/steps.h"

namespace startrail::viewer {

struct Source {
  static constexpr size_t kMaxProfileBytes = size_t{64} << 20;

  // Tells the kind from the first bytes. A trace is only opened here; `index->Build` reads it.
  static absl::StatusOr<std::unique_ptr<Source>> Open(const std::string& path,
                                                      const ReadOptions& options,
                                                      const IndexLimits& limits,
                                                      const RunPart& part, const SpaceRule& spaces);
  // Runs SQL that only reads, and gives its first rows as JSON.
  absl::StatusOr<std::string> AskDatabase(const std::string& sql);

  std::string name;
  // One of these three is set.
  std::unique_ptr<TraceIndex> index;
  std::optional<std::string> profile;
  std::optional<db::Database> database;

  CallQueries calls;
  DeathQueries deaths;
  StepQueries steps;

  // How far the pass over a trace has come, in stored bytes. The size of a stream is 0.
  std::atomic<uint64_t> bytes_read = 0;
  std::atomic<uint64_t> size = 0;

  std::mutex mutex;  // held during each question
};

}  // namespace startrail::viewer
