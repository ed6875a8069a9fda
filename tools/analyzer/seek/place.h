// A PLACE, which names one moment of a run on the command line and in output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

struct Place {
  enum Kind : uint8_t { kCall, kLastCall, kTime, kEnd };

  Kind kind = kEnd;
  std::string method = {};  // a glob
  uint64_t number = 0;      // of the call, from 1; or the time in nanoseconds
};

// Takes METHOD, METHOD#N, METHOD#last, a time such as 1.5s, or end.
absl::StatusOr<Place> ParsePlace(std::string_view text);

}  // namespace startrail
