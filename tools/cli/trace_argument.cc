#include "tools/cli/trace_argument.h"

#include <array>

#include "tools/analyzer/operations/coverage_notes.h"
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
  return ReplayAndWarn(reader, std::array{&operation});
}

int ReplayAndWarn(TraceReader& reader, std::span<Operation* const> operations) {
  const absl::StatusOr<Coverage> coverage = Replay(reader, operations);
  if (!coverage.ok()) return Fail(coverage.status());
  for (const std::string& problem : coverage->problems) Warn(problem);
  for (const std::string& note : CoverageNotes(reader, *coverage)) Warn(note);
  return coverage->complete() ? kExitOk : kExitDamaged;
}

}  // namespace startrail
