// Reads and writes whole files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

// Reads no more than the first `limit` bytes. A failure is NotFound if nothing is there, and its
// message is the bare cause.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit = SIZE_MAX);

// Leaves the cause of a failure in errno.
[[nodiscard]] bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace startrail
