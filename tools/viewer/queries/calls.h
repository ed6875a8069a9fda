// The cost of each chosen call, and the calling contexts of one. page/src/calls_page.tsx has the
// shape of the answers.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "tools/each/call_choice.h"
#include "tools/each/call_table.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

// One for each trace. It keeps the latest table, as that takes a pass.
class CallQueries {
 public:
  struct Choice {
    std::string text;  // nothing for the tests, @ and an annotation, or else a method
    bool own_thread = false;

    bool operator==(const Choice&) const = default;
  };

  absl::StatusOr<JsonObject> AskTable(const TraceIndex& index, const Choice& choice);
  // `name` is as in the table, and `which` is "least", "median" or "most".
  absl::StatusOr<JsonObject> AskFlame(const TraceIndex& index, const Choice& choice,
                                      const std::string& name, const std::string& which);

 private:
  absl::Status Measure(const TraceIndex& index, const Choice& choice);

  std::optional<Choice> choice_;
  CallTable table_;
};

}  // namespace startrail::viewer
