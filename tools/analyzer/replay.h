// Reads a trace once, rebuilds each thread's call stack, and drives operations.
#pragma once

#include <cstddef>
#include <span>

#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/operation.h"

namespace startrail {

struct ReplayOptions {
  // The most threads that replay at once, besides the reader's; 0 for one a core. Results do not
  // depend on it.
  size_t jobs = 0;
  RunPart part = {};
  size_t cached_segments = size_t{1} << 17;  // about 1 KB each; results do not depend on it either
  uint64_t retired_bytes = uint64_t{2}
                           << 20;  // of class files, that are forgotten at once; nor on this

  size_t Jobs() const;
};

// Operations are called in the order given, each after those that it needs. Fails, before reading
// on, only if the trace lacks what one of them needs, or if two are triggers.
absl::StatusOr<Coverage> Replay(TraceReader& reader, std::span<Operation* const> operations,
                                const ReplayOptions& options = {});

inline absl::StatusOr<Coverage> Replay(TraceReader& reader, Operation& operation,
                                       const ReplayOptions& options = {}) {
  Operation* const only = &operation;
  return Replay(reader, std::span(&only, 1), options);
}

// As in "from 1.250 s to the end", for a trace that has a window.
std::string DescribeWindow(const Coverage& coverage);

}  // namespace startrail
