// Database::Ask, which runs SQL that others wrote.
#include <sqlite3.h>

#include <chrono>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "tools/db/database.h"

namespace startrail::db {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kStepsBetweenClockChecks = 1000;
constexpr int kMaxValueBytes = 16 << 20;

// Restricts a connection while it lives.
class QueryGuard {
 public:
  QueryGuard(sqlite3* handle, std::chrono::milliseconds time_limit)
      : handle_(handle),
        deadline_(Clock::now() + time_limit),
        length_limit_(sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, kMaxValueBytes)) {
    sqlite3_set_authorizer(handle_, Authorize, this);
    if (time_limit.count() > 0) {
      sqlite3_progress_handler(handle_, kStepsBetweenClockChecks, CheckClock, this);
    }
  }
  QueryGuard(const QueryGuard&) = delete;
  QueryGuard& operator=(const QueryGuard&) = delete;
  ~QueryGuard() {
    sqlite3_set_authorizer(handle_, nullptr, nullptr);
    sqlite3_progress_handler(handle_, 0, nullptr, nullptr);
    sqlite3_limit(handle_, SQLITE_LIMIT_LENGTH, length_limit_);
  }

  bool refused() const { return refused_; }
  bool timed_out() const { return timed_out_; }

 private:
  static int Authorize(void* guard, int action, const char* table, const char* /*second*/,
                       const char* /*database*/, const char* /*view*/) {
    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
        action == SQLITE_RECURSIVE) {
      return SQLITE_OK;
    }
    // SQLite asks this when it sets up a function such as json_each, and writes nothing.
    if (action == SQLITE_UPDATE && std::string_view(table) == "sqlite_master") return SQLITE_OK;
    static_cast<QueryGuard*>(guard)->refused_ = true;
    return SQLITE_DENY;
  }

  static int CheckClock(void* pointer) {
    QueryGuard& guard = *static_cast<QueryGuard*>(pointer);
    guard.timed_out_ = Clock::now() > guard.deadline_;
    return guard.timed_out_ ? 1 : 0;
  }

  sqlite3* handle_;
  Clock::time_point deadline_;
  int length_limit_;
  bool refused_ = false;
  bool timed_out_ = false;
};

absl::Status OnlyReading() {
  return absl::PermissionDeniedError("a query may only read, as SELECT does");
}

absl::Status RunQuery(SqlDatabase& file, const Query& query) {
  absl::StatusOr<SqlStatement> statement = file.Prepare(query.sql);
  if (!statement.ok()) return statement.status();
  if (sqlite3_stmt_readonly(statement->handle()) == 0) return OnlyReading();
  const size_t wanted = sqlite3_bind_parameter_count(statement->handle());
  if (wanted != query.parameters.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the query has the wrong number of parameters: it takes ", wanted,
                     ", and got ", query.parameters.size()));
  }
  statement->Bind(std::vector<SqlValue>(query.parameters.begin(), query.parameters.end()));
  std::vector<std::string> names(statement->columns());
  for (int i = 0; i < statement->columns(); ++i) names[i] = statement->ColumnName(i);
  if (query.on_columns) query.on_columns(names);
  std::vector<SqlValue> row(names.size());
  while (statement->Next()) {
    for (int i = 0; i < statement->columns(); ++i) row[i] = statement->Column(i);
    if (query.on_row && !query.on_row(row)) break;
  }
  return statement->status();
}

}  // namespace

absl::Status Database::Ask(const Query& query) {
  const QueryGuard guard(file_.handle(), query.time_limit);
  absl::Status status = RunQuery(file_, query);
  if (guard.refused()) return OnlyReading();
  if (!guard.timed_out()) return status;
  return absl::DeadlineExceededError(
      absl::StrCat("the query took longer than ", query.time_limit.count(), " ms"));
}

}  // namespace startrail::db
