// A PLACE, which names one moment of a run on the command line and in output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

struct Place {
  enum Kind : uint8_t { kCall, kThrow, kLine, kThreadStart, kTime, kEnd };
  static constexpr uint64_t kLast = UINT64_MAX;

  Kind kind = kEnd;
  std::string name = {};  // a glob of methods, a class, a source file, or a thread's id
  uint64_t number = 0;    // from 1, or kLast; or the time in nanoseconds
  uint64_t line = 0;
  uint64_t bytecodes = 0;  // that its thread runs from there on, the last of which is meant
};

// docs/walking.md lists the forms.
absl::StatusOr<Place> ParsePlace(std::string_view text);

}  // namespace startrail
