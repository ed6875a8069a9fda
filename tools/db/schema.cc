// The tables of the knowledge base, and how a file is known to hold them.

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "tools/db/database.h"
#include "tools/db/transaction.h"

namespace startrail::db {
namespace {

constexpr int64_t kApplicationId = 0x53744b42;  // "StKB"
// In `PRAGMA user_version`. A change to the tables raises it, and must upgrade the older files.
constexpr int kSchemaVersion = 1;

// `value` has no type, so that a count stays an integer and a density of 2.0 stays real.
constexpr const char* kTables = R"sql(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  benchmark TEXT NOT NULL,
  jvm TEXT NOT NULL,
  added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
  source TEXT NOT NULL,
  command_line TEXT NOT NULL,
  complete INTEGER NOT NULL,
  notes TEXT NOT NULL
);
CREATE INDEX runs_by_label ON runs (benchmark, jvm);
CREATE TABLE tags (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (run, name)
) WITHOUT ROWID;
CREATE TABLE metrics (
  name TEXT PRIMARY KEY,
  unit TEXT NOT NULL,
  definition TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE results (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  space TEXT NOT NULL,
  metric TEXT NOT NULL REFERENCES metrics,
  value,
  PRIMARY KEY (run, metric, space)
) WITHOUT ROWID;
CREATE INDEX results_by_metric ON results (metric, space);
CREATE TABLE bins (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  space TEXT NOT NULL,
  metric TEXT NOT NULL REFERENCES metrics,
  position INTEGER NOT NULL,
  low INTEGER NOT NULL,
  high INTEGER,
  name TEXT NOT NULL,
  share REAL,
  PRIMARY KEY (run, metric, space, position)
) WITHOUT ROWID;
CREATE TABLE unavailable (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  metric TEXT NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (run, metric)
) WITHOUT ROWID;
CREATE VIEW measurements AS
  SELECT run, benchmark, jvm, space, metric, value FROM results JOIN runs ON id = run;
)sql";

}  // namespace

absl::Status Database::CheckSchema(SqlDatabase& file, bool create) {
  // Of two processes that find the file empty, the second waits, and then finds the tables.
  Transaction transaction(file, create ? Transaction::kWriting : Transaction::kReading);
  const int64_t application = transaction.Integer("PRAGMA application_id");
  const int64_t version = transaction.Integer("PRAGMA user_version");
  const bool empty = application == 0 && version == 0 &&
                     transaction.Integer("SELECT count(*) FROM sqlite_master") == 0;
  if (!transaction.ok()) return transaction.Commit();
  if (empty && !create) return absl::NotFoundError("it is empty; startrail db add fills it");
  if (empty) {
    transaction.Execute(absl::StrCat(kTables, "PRAGMA application_id = ", kApplicationId,
                                     "; PRAGMA user_version = ", kSchemaVersion));
  } else if (application != kApplicationId) {
    return absl::InvalidArgumentError("it is an SQLite file, but not one that startrail db made");
  } else if (version != kSchemaVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "its schema has version ", version, ", and this Startrail knows ", kSchemaVersion));
  }
  return transaction.Commit();
}

}  // namespace startrail::db
