// Words the errors of spec files and agent options alike.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace startrail {

// A place in a text, which it does not own.
struct Location {
  std::string_view file_name;
  std::string_view text;
  size_t offset = 0;

  // "file:line:column: cause", with columns counted in characters. Without a file, just the cause.
  absl::Status Error(std::string_view cause) const;
};

// In single quotes, on one line, without control characters, and cut if it is very long.
std::string Quote(std::string_view text);

// "; did you mean 'X'?" for the nearest name. Where none is near, says so and lists a short set.
std::string SuggestName(std::string_view wrong, std::span<const std::string_view> names);

}  // namespace startrail
