// Fails a command whose filter matched nothing in the trace.
#pragma once

#include <utility>

#include "tools/analyzer/operations/record_filter.h"
#include "tools/command/command.h"

namespace startrail {

// Replayed beside the operations that do the work.
class FilterCheck : public Operation {
 public:
  explicit FilterCheck(PrintFilter filter) : filter_(std::move(filter)) {}

  bool AfterChunk(const Chunk& /*chunk*/) override { return false; }
  bool TakesRetired() const override { return true; }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& coverage) override {
    selected_nothing_ = coverage.selection == Coverage::Selection::kNothing || !coverage.part.ok();
    if (!coverage.read_to_end) return;
    status_ = filter_.Check(trace.program);
    library_ = filter_.rule.CheckLibrary(trace.program);
  }

  // Says what matched nothing. Takes and gives the exit code.
  int Report(int code) const {
    if (!library_.ok()) Warn(std::string(library_.message()));
    if (status_.ok()) return code;
    const int failed = Fail(status_);
    return code == kExitOk ? failed : code;
  }
  // Whether the spec or the filter left nothing to look at.
  bool selected_nothing() const { return selected_nothing_ || !status_.ok(); }

 private:
  PrintFilter filter_;
  absl::Status status_;
  absl::Status library_;
  bool selected_nothing_ = false;
};

}  // namespace startrail
