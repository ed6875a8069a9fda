// The TRACE and --only arguments, and the exit code that a trace's state calls for.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/replay.h"
#include "tools/command/command.h"

namespace startrail {

class TraceArgument {
 public:
  void Declare(Arguments& arguments, const char* name = "TRACE");
  const std::string& name() const { return trace_; }
  bool only() const { return only_; }
  bool empty() const { return trace_.empty(); }

  // Says on stderr where it listens, if it does.
  absl::StatusOr<std::unique_ptr<TraceReader>> Open() const;

 private:
  std::string trace_;
  bool only_ = false;
};

// Not a stream. A name that no file has may stand for the parts of a split trace.
bool CanReadTwice(const std::string& trace);

// They show progress, and say on stderr where the reader listens.
ReadOptions InteractiveReadOptions(bool only_this_part);

// Reports why a trace could not be opened, and gives the exit code.
int FailToOpen(const absl::Status& status);

// Says on stderr what the result does not cover, and gives the exit code.
int ReplayAndWarn(TraceReader& reader, std::span<Operation* const> operations,
                  const ReplayOptions& options = {});
int ReplayAndWarn(TraceReader& reader, Operation& operation, const ReplayOptions& options = {});

}  // namespace startrail
