// Finds where the application code of two runs first goes another way, or passes another value.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/model/space.h"
#include "tools/analyzer/seek/cursor.h"

namespace startrail {

struct Difference {
  struct Side {
    std::optional<Moment> at;    // the last step that both took, or the record of the value
    std::optional<Moment> next;  // its own next step; nothing if it has none
  };

  bool is_value = false;
  std::string thread;  // its first name
  std::array<Side, 2> sides;
};

// One at most of each kind, the earlier first. It reads each trace once more.
absl::StatusOr<std::vector<Difference>> FindFirstDifferences(const std::array<IndexedRun*, 2>& runs,
                                                             const SpaceRule& spaces);

}  // namespace startrail
