// Reads a trace once, rebuilds each thread's call stack, and drives operations.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// Operations are called in the order given. Fails, before reading on, only if the trace lacks
// what one of them needs.
absl::StatusOr<Coverage> Replay(TraceReader& reader, std::span<Operation* const> operations);

inline absl::StatusOr<Coverage> Replay(TraceReader& reader, Operation& operation) {
  Operation* const only = &operation;
  return Replay(reader, std::span(&only, 1));
}

// As in "from 1.250 s to the end", for a trace that has a window.
std::string DescribeWindow(const Coverage& coverage);

}  // namespace startrail
