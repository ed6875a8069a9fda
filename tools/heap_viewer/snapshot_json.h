// Snapshots as the page and the scripts get them. page/src/heap/state.ts has the shapes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap_viewer/history.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

std::string SnapshotJson(const Snapshot& snapshot);

// GCspy's general information, as pairs of a name and a text.
std::vector<std::vector<std::string>> FactsOf(const History& history);

struct PictureRequest {
  static constexpr size_t kMaxColumns = 1000;
  static constexpr size_t kMaxRows = 512;

  size_t space = 0;
  size_t stream = 0;
  size_t from = 0;  // events; `to` is one past the last
  size_t to = 0;
  size_t columns = 0;
  size_t rows = 0;
};

// One stream over time. A column is one event, and a row some neighbouring tiles. Its cell is their
// commonest name, or their mean in hundredths of full, or -1 if none has memory. Names come
// with the same for the first stream of amounts.
absl::StatusOr<JsonObject> HistoryPicture(const History& history, const PictureRequest& request);

}  // namespace startrail::viewer
