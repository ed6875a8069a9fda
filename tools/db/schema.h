// The tables of the knowledge base, and how a file is known to hold them.
#pragma once

#include "absl/status/status.h"
#include "tools/sqlite/sqlite.h"

namespace startrail::db {

// In `PRAGMA user_version`. A change to the tables raises it, and must upgrade the older files.
inline constexpr int kSchemaVersion = 1;

// With `create`, gives an empty file the tables.
absl::Status CheckSchema(SqlDatabase& file, bool create);

}  // namespace startrail::db
