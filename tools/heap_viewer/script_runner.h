// Calls Python code, and applies to the view state what it changes. python/heapscript/host.py is
// the other end.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "tools/heap_viewer/heap_view_state.h"
#include "tools/heap_viewer/script_process.h"

namespace startrail::viewer {

// One thread uses it. Each call lets go of the view state's lock while Python runs.
class ScriptRunner {
 public:
  struct Call {
    std::string action;  // load, event, unload or command
    std::string name;
    uint64_t limit_seconds = 0;  // 0 for none
    std::string path = {};
    std::string source = {};
  };
  struct Outcome {
    std::string fault = {};  // the traceback, or empty
    bool hung = false;
    bool process_lost = false;  // and with it all scripts and virtual spaces
  };

  // `output` is called without the lock.
  ScriptRunner(HeapViewState& view_state, std::string python, ScriptProcess::Output output)
      : view_state_(view_state), python_(std::move(python)), output_(std::move(output)) {}

  // Starts Python if it is not running.
  Outcome Run(const Call& call, HeapViewState::Lock& lock);
  // Passes on what scripts' threads have printed, and notices if they have ended the process.
  Outcome Check(HeapViewState::Lock& lock);
  void Stop(HeapViewState::Lock& lock);

 private:
  absl::StatusOr<Outcome> Converse(const Call& call, HeapViewState::Lock& lock);
  Outcome Lose(const absl::Status& why, HeapViewState::Lock& lock);

  HeapViewState& view_state_;
  const std::string python_;
  const ScriptProcess::Output output_;
  std::unique_ptr<ScriptProcess> process_;
  uint64_t sent_serial_ = 0;  // of the event that Python has
};

}  // namespace startrail::viewer
