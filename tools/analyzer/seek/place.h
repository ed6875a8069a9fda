// A PLACE, which names one moment of a run on the command line and in output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/units.h"

namespace startrail {

struct Place {
  enum Kind : uint8_t { kCall, kLastCall, kTime, kEnd };

  Kind kind = kEnd;
  std::string method = {};  // a glob
  uint64_t number = 0;      // of the call, from 1; or the time in nanoseconds
};

// Takes METHOD, METHOD#N, METHOD#last, a time such as 1.5s, or end.
inline absl::StatusOr<Place> ParsePlace(std::string_view text) {
  if (text == "end") return Place();
  if (const auto time = ParseDuration(text, BareTime::kRefused))
    return Place{Place::kTime, "", *time};
  const size_t mark = text.rfind('#');
  const std::string method(text.substr(0, mark));
  const std::string_view count = mark == std::string_view::npos ? "1" : text.substr(mark + 1);
  const uint64_t number = ParseWholeNumber(count).value_or(0);
  if (method.empty() || ParseWholeNumber(method) || (number == 0 && count != "last")) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", std::string(text),
                     "' is no place; write a call such as a.B.parse#1 or a.B.parse#last, a time "
                     "such as 1.5s, or end"));
  }
  return Place{number == 0 ? Place::kLastCall : Place::kCall, method, number};
}

}  // namespace startrail
