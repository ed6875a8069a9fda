// Reads and writes whole files, and lists folders.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace startrail {

// Reads no more than the first `limit` bytes. A failure is NotFound if nothing is there, and its
// message is the bare cause.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit = SIZE_MAX);

// The names in a folder, in no order: as many as could be read.
std::vector<std::string> ListFolder(const std::string& path);

// Leaves the cause of a failure in errno.
[[nodiscard]] bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace startrail
