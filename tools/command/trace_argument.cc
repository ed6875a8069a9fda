#include "tools/command/trace_argument.h"

#include <filesystem>
#include <optional>

#include "base/sockets.h"
#include "tools/analyzer/operations/coverage_notes.h"
#include "tools/command/filter_check.h"
#include "tools/command/interruption.h"
#include "tools/command/progress.h"
#include "tools/walk/chosen_call.h"

namespace startrail {

void TraceArgument::Declare(Arguments& arguments, const char* name) {
  arguments.Add(name, trace_,
                "A file, any part of a split trace, a FIFO, - for stdin, or unix:PATH or "
                "tcp:[HOST:]PORT to listen on");
  arguments.Add("--only", only_, "Read just this part of a split trace");
}

absl::StatusOr<std::unique_ptr<TraceReader>> TraceArgument::Open() const {
  return TraceReader::Open(trace_, InteractiveReadOptions(only_));
}

bool CanReadTwice(const std::string& trace) {
  std::error_code error;
  return trace != "-" && !IsSocketAddress(trace) && !std::filesystem::is_other(trace, error);
}

ReadOptions InteractiveReadOptions(bool only_this_part) {
  const auto socket_file = std::make_shared<std::optional<RemovedOnInterruption>>();
  const auto on_listening = [=](std::string_view address) {
    if (const auto path = SocketPathOf(address)) socket_file->emplace(*path);
    Warn("listening on " + std::string(address));
  };
  const auto on_progress = [=](uint64_t done, uint64_t total) {
    socket_file->reset();
    ShowReadingProgress(done, total);
  };
  return {only_this_part, on_listening, on_progress};
}

int FailToOpen(const absl::Status& status) {
  const int code = Fail(status);
  return absl::IsDataLoss(status) ? kExitDamaged : code;
}

int ReplayAndWarn(TraceReader& reader, std::vector<Operation*> operations,
                  const ReplayOptions& options, const PrintFilter& filter, bool* selected_nothing) {
  FilterCheck check(filter);
  std::erase(operations, nullptr);
  operations.push_back(&check);
  ReplayOptions located = options;
  if (const absl::Status status = ChooseCall(reader, located.part); !status.ok())
    return absl::IsInvalidArgument(status) ? FailUsage(status) : FailToOpen(status);
  const absl::StatusOr<Coverage> coverage = Replay(reader, operations, located);
  if (!coverage.ok()) return Fail(coverage.status());
  for (const std::string& problem : coverage->problems) Warn(problem);
  for (const std::string& note : CoverageNotes(reader, *coverage)) Warn(note);
  if (selected_nothing != nullptr) *selected_nothing = check.selected_nothing();
  if (!coverage->part.ok()) return check.Report(Fail(coverage->part));
  if (!coverage->complete()) return check.Report(kExitDamaged);
  return check.Report(coverage->selection == Coverage::Selection::kNothing ? kExitFailed : kExitOk);
}

}  // namespace startrail
