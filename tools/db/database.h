// The benchmark knowledge base: the metrics of many runs in one SQLite file.
//
//   absl::StatusOr<db::Database> database = db::Database::Open("study.db", db::Access::kRead);
//   for (const db::RunLabel& run : *database->List()) ...
//
// Any number of processes may use one file at once. An object is for one thread at a time.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/db/run.h"
#include "tools/sqlite/sqlite.h"

namespace startrail::db {

enum class Access : uint8_t { kRead, kWrite, kCreate };

struct Query {
  std::string sql;                           // one statement that only reads
  std::vector<std::string> parameters = {};  // text, one for each ?
  std::chrono::milliseconds time_limit = std::chrono::milliseconds::zero();  // zero for none
  std::function<void(std::span<const std::string> names)> on_columns = {};
  // The cells last until it returns. False ends the query.
  std::function<bool(std::span<const SqlValue> row)> on_row = {};
};

class Database {
 public:
  // Refuses a file that is something else, or has a newer schema, and leaves it as it is.
  static absl::StatusOr<Database> Open(const std::string& path, Access access);

  // Adds all or none, and gives their ids. With `replace`, the runs that were there with the same
  // benchmark, JVM and tags as one of these go.
  absl::StatusOr<std::vector<int64_t>> Add(std::span<const Run> runs, bool replace);
  // Removes all or none.
  absl::Status Remove(std::span<const int64_t> ids);

  // By id.
  absl::StatusOr<std::vector<RunLabel>> List();
  // Its measurements are by metric, then by space.
  absl::StatusOr<Run> Load(int64_t id);
  // Refuses SQL that would write or open another file, so it may come from anyone.
  absl::Status Ask(const Query& query);

 private:
  Database(std::string path, SqlDatabase file) : path_(std::move(path)), file_(std::move(file)) {}
  // With `create`, gives an empty file the tables.
  static absl::Status CheckSchema(SqlDatabase& file, bool create);

  std::string path_;
  SqlDatabase file_;
};

}  // namespace startrail::db
