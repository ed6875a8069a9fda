// Lists what one call calls, in order and with the cost of each, however long it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/analyzer/model/space.h"
#include "tools/analyzer/seek/cursor.h"

namespace startrail {

// One call, or all those of one method from one site.
struct ListedCall {
  MethodId method = MethodId::kNone;
  MethodId caller = MethodId::kNone;
  std::optional<uint16_t> site = {};  // the caller's offset
  bool is_loading = false;            // it stands for all class loading and linkage of its caller
  uint64_t runs = 0;
  uint64_t thrown = 0;      // runs that an exception ended
  uint64_t unfinished = 0;  // runs whose end is not in the trace
  ThreadWork cost = {};     // with its own entries, and all that it calls
  // These three are of the first run. The values are as for ReadJavaValues.
  std::string place = {};
  std::optional<std::string> arguments = {};
  std::optional<std::string> result = {};
  std::vector<ListedCall> callees = {};
  // The place of the first callee that the limits left out.
  std::string more = {};
};

struct ListingLimits {
  size_t depth = 3;  // levels of callees
  bool folds_repeats = true;
  // Otherwise a library's call shows only its calls back into the application.
  bool with_library = false;
  bool hides_first_library = false;  // that holds even for the call that is listed
  SpaceRule spaces = {};
  size_t callees = SIZE_MAX;  // rows under one call
  // It stops listing once it has replayed so many sections, and below the first level at a third.
  uint64_t sections = 9;
};

// Of the frame at that depth, from 1. It lists what comes from the cursor's moment on.
ListedCall ListCall(Cursor cursor, size_t depth, const ListingLimits& limits);

}  // namespace startrail
