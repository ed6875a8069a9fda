// The exact lifetimes of each allocation site. page/src/lifetimes_page.tsx has the shape of the
// answer.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

// One for each trace. It keeps its answer, as that takes two passes.
class DeathQueries {
 public:
  const absl::StatusOr<JsonObject>& Ask(const TraceIndex& index);

 private:
  std::optional<absl::StatusOr<JsonObject>> answer_;
};

}  // namespace startrail::viewer
