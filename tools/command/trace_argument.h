// The TRACE and --only arguments, and the exit code that a trace's state calls for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/operations/record_filter.h"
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

// Says on stderr what the result does not cover, and what in the filter matched nothing. Gives the
// exit code. Null operations are left out.
int ReplayAndWarn(TraceReader& reader, std::vector<Operation*> operations,
                  const ReplayOptions& options, const PrintFilter& filter = {},
                  bool* selected_nothing = nullptr);

// A command that has nothing to check before it opens its trace.
class TraceCommand : public Command {
 protected:
  void Declare(Arguments& arguments) override { trace_.Declare(arguments); }
  virtual int Read(TraceReader& reader) = 0;

 private:
  int Run() final {
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    return reader.ok() ? Read(**reader) : FailToOpen(reader.status());
  }

  TraceArgument trace_;
};

}  // namespace startrail
