// The --from and --to arguments.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "tools/command/command.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {

class TimeWindow {
 public:
  void Declare(Arguments& arguments) {
    arguments.Add("--from", from_text_, "Start this long after the agent did, such as 1.5s");
    arguments.Add("--to", to_text_, "Stop at this time");
  }

  absl::Status Resolve() {
    absl::Status status = ParseNanos("--from", from_text_, from_);
    status.Update(ParseNanos("--to", to_text_, to_));
    if (from_ >= to_) status.Update(absl::InvalidArgumentError("--to must come after --from"));
    return status;
  }

  bool given() const { return from_ != 0 || to_ != UINT64_MAX; }
  // For a trace that ends at that time.
  absl::Status MatchedNothing(uint64_t end) const {
    return absl::NotFoundError(absl::StrFormat(
        "%s%smatches nothing of what was chosen; the trace runs from 0 to %.3f s",
        from_text_.empty() ? "" : "--from " + from_text_ + " ",
        to_text_.empty() ? "" : "--to " + to_text_ + " ", static_cast<double>(end) / 1e9));
  }

  uint64_t from() const { return from_; }
  uint64_t to() const { return to_; }
  // The window has its start, but not its end.
  bool Overlaps(uint64_t start, uint64_t end) const { return end >= from_ && start < to_; }

 private:
  std::string from_text_;
  std::string to_text_;
  uint64_t from_ = 0;
  uint64_t to_ = UINT64_MAX;
};

}  // namespace startrail
