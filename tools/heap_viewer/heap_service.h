// Answers the heap page, whose requests all go to the question "heap".
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/operation.h"
#include "tools/heap_viewer/script_manager.h"

namespace startrail::viewer {

class HeapService {
 public:
  // What the user has asked for and allowed on the command line.
  struct Options {
    bool wanted = false;  // offers the page, whatever the traces have
    std::string connect;
    bool paused = false;
    // Python runs only with one of these two.
    std::string script_folder;
    std::vector<std::string> scripts;
    ScriptSettings script_settings;

    bool allows_scripts() const { return !script_folder.empty() || !scripts.empty(); }
    bool opens_page() const { return wanted || !connect.empty() || allows_scripts(); }
  };

  static absl::StatusOr<std::unique_ptr<HeapService>> Start(const Options& options);
  virtual ~HeapService() = default;

  // Keeps what the trace has of the heap, once it is replayed. Null if it has nothing.
  virtual std::unique_ptr<Operation> Tap(const std::string& name, const TraceHeader& header) = 0;
  virtual absl::Status ReadHprof(const std::string& path) = 0;
  // The request and the answer are JSON, as page/src/heap/state.ts describes. Any thread may ask.
  virtual absl::StatusOr<std::string> Answer(const std::string& request) = 0;
};

}  // namespace startrail::viewer
