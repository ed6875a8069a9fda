// Keeps an output from replacing a file that cannot be made again.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace startrail {

// The application_id of what `export sqlite` writes, in its only transaction.
inline constexpr int32_t kSqliteExportId = 0x53547278;

// Fails if the path names one of the inputs, a trace, whole or not, or an SQLite database other
// than an export that nobody has changed since.
absl::Status CheckReplaceable(const std::string& path, const std::vector<std::string>& inputs = {});

}  // namespace startrail
