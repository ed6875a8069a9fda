// Answers the page that steps through a trace. page/src/steps_page.tsx has the shapes.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "tools/analyzer/model/space.h"
#include "tools/analyzer/seek/indexed_run.h"
#include "tools/sources/source_path.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

class StepQueries {
 public:
  struct Request {
    std::string place;  // empty for the start
    bool with_library = false;
    bool with_values = false;
  };

  // Builds the trace's seek index at first use.
  absl::Status Open(const TraceIndex& index);
  IndexedRun& run() { return *run_; }
  const SpaceRule& spaces() const { return spaces_; }

  // Gives the place that a step leads to.
  absl::StatusOr<std::string> Move(const Request& request, const std::string& move);
  absl::StatusOr<JsonObject> Describe(const Request& request);
  // The calls that the one at the place makes, from the callee `from` on if that is given.
  absl::StatusOr<JsonObject> ListCallees(const Request& request, const std::string& from);

 private:
  std::unique_ptr<TraceReader> reader_;
  std::unique_ptr<IndexedRun> run_;
  SpaceRule spaces_;
};

}  // namespace startrail::viewer
