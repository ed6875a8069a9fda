#include "tools/cli/trace_argument.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/analyzer/replay.h"

namespace startrail {

void TraceArgument::Declare(Arguments& arguments, const char* name) {
  arguments.Add(name, trace_,
                "A file, any part of a split trace, a FIFO, - for stdin, or unix:PATH or "
                "tcp:[HOST:]PORT to listen on");
  arguments.Add("--only", only_, "Read just this part of a split trace");
}

absl::StatusOr<std::unique_ptr<TraceReader>> TraceArgument::Open() const {
  const auto announce = [](std::string_view address) {
    Warn("listening on " + std::string(address));
  };
  return TraceReader::Open(trace_, {.only_this_part = only_, .on_listening = announce});
}

int TraceArgument::Run(Operation& operation) const {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = Open();
  return reader.ok() ? ReplayAndWarn(**reader, operation) : FailToOpen(reader.status());
}

int FailToOpen(const absl::Status& status) {
  const int code = Fail(status);
  return absl::IsDataLoss(status) ? kExitDamaged : code;
}

int ReplayAndWarn(TraceReader& reader, Operation& operation) {
  const absl::StatusOr<Coverage> coverage = Replay(reader, operation);
  if (!coverage.ok()) return Fail(coverage.status());
  for (const std::string& problem : coverage->problems) Warn(problem);
  const ReadSummary& summary = reader.summary();
  if (summary.partial) {
    Warn(absl::StrCat("this covers only parts ", summary.first_part, " to ", summary.last_part,
                      " of the run"));
  }
  if (!coverage->window.empty()) {
    Warn("this covers only the spec's window, " + DescribeWindow(*coverage));
  }
  std::vector<std::string> sampled;
  for (const RecordType& type : reader.header().schema.types) {
    if (type.period > 1) sampled.push_back(absl::StrCat("one ", type.name, " in ", type.period));
  }
  if (!sampled.empty()) Warn("the trace is sampled: it has " + absl::StrJoin(sampled, ", "));
  for (const auto& [reason, count] : coverage->lost) {
    Warn(absl::StrCat("some events were lost (", reason, "); see startrail info"));
  }
  if (coverage->untraced_in_application != 0) {
    Warn("some application code went untraced; see startrail info");
  }
  return coverage->complete() ? kExitOk : kExitDamaged;
}

}  // namespace startrail
