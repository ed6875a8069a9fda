// Opens a trace with its index, for the commands that go to a place in it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/command/progress.h"
#include "tools/command/trace_argument.h"
#include "tools/walk/place_finder.h"

namespace startrail {

inline constexpr const char* kPlaceHelp =
    "A call such as a.B.parse#1000, a throw such as throw:a.Fault#2, a line such as B.java:42#7, a "
    "time such as 1.5s, or end";

class IndexedTrace {
 public:
  // These give an exit code, and have said why if that is not 0. An empty text is no place.
  int SetPlace(const std::string& text) {
    if (text.empty()) return kExitOk;
    const absl::StatusOr<Place> parsed = ParsePlace(text);
    if (!parsed.ok()) return FailUsage("--at: " + std::string(parsed.status().message()));
    place_ = *parsed;
    return kExitOk;
  }
  int Open(const std::string& name, bool only, std::vector<std::string> threads,
           bool shows_progress = true) {
    ReadOptions options = InteractiveReadOptions(only);
    options.save_stream = true;
    if (!shows_progress) options.on_progress = nullptr;
    absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(name, options);
    if (!reader.ok()) return FailToOpen(reader.status());
    reader_ = *std::move(reader);
    absl::StatusOr<std::unique_ptr<IndexedRun>> run =
        IndexedRun::Open(*reader_, std::move(threads));
    if (shows_progress) EndProgress();
    if (!run.ok()) return Fail(run.status());
    run_ = *std::move(run);
    for (const std::string& problem : run_->index().problems()) Warn(problem);
    for (const std::string& note : run_->index().notes()) Warn(note);
    return kExitOk;
  }

  IndexedRun& run() { return *run_; }
  const std::optional<Place>& place() const { return place_; }
  // The exit code of a command that has come to this.
  int Conclude(absl::Status status) const {
    status.Update(run_->status());
    const int code = status.ok() ? kExitOk : Fail(status);
    return run_->index().problems().empty() ? code : kExitDamaged;
  }

 private:
  std::optional<Place> place_;
  std::unique_ptr<TraceReader> reader_;
  std::unique_ptr<IndexedRun> run_;
};

inline void DeclareThreads(Arguments& arguments, std::vector<std::string>& threads) {
  arguments.Add("--thread", threads,
                "Only the threads with this name or id, and their calls; may be repeated");
}

}  // namespace startrail
