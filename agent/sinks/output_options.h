// Where a trace goes, and in what form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "proto/container/trace.h"

namespace startrail {

struct OutputOptions {
  // A path, fd:N, unix:PATH or tcp:HOST:PORT, with %p and %t not yet replaced.
  std::string destination = "startrail-%p.trail";
  std::string trace_list;  // the path of a TraceList; empty outside `startrail run`
  bool make_fifo = false;
  Compression compression = Compression::kZstd;
  std::optional<int> zstd_level;
  uint64_t split_bytes = 0;  // 0: one file
  uint64_t keep_parts = 0;   // 0: all
  bool drop_when_full = false;
};

}  // namespace startrail
