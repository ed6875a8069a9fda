// Owns SQLite's handles, and turns its errors into statuses.
//
//   absl::StatusOr<SqlDatabase> database = SqlDatabase::Open(path, SqlDatabase::kCreate);
//   absl::StatusOr<SqlStatement> query = database->Prepare("SELECT name FROM run WHERE id > ?");
//   query->Bind({int64_t{3}});
//   while (query->Next()) std::cout << query->Text(0);
//   return query->status();
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"

namespace startrail {

struct SqlBlob {
  std::string_view bytes;
};

// Does not own its bytes. The first alternative is NULL.
using SqlValue = std::variant<std::monostate, int64_t, double, std::string_view, SqlBlob>;

// The name of a table or column, in double quotes.
std::string QuoteSqlName(std::string_view name);

class SqlStatement {
 public:
  // Starts the statement afresh, with copies of these for its parameters.
  void Bind(std::span<const SqlValue> values);
  void Bind(std::initializer_list<SqlValue> values) { Bind(std::span(values)); }
  // Moves to the next row. False at the end, and after a failure, which status() then has.
  bool Next();
  const absl::Status& status() const { return status_; }
  // Binds, and runs to the end.
  absl::Status Run(std::span<const SqlValue> values);

  int columns() const { return sqlite3_column_count(handle()); }
  std::string_view ColumnName(int column) const;
  // Bytes last until the next call of Next.
  SqlValue Column(int column) const;
  int64_t Integer(int column) const { return sqlite3_column_int64(handle(), column); }
  std::string_view Text(int column) const;

  sqlite3_stmt* handle() const { return handle_.get(); }

 private:
  friend class SqlDatabase;

  explicit SqlStatement(sqlite3_stmt* handle) : handle_(handle, sqlite3_finalize) {}
  void Check(int code);

  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> handle_;
  absl::Status status_;
};

// For one thread at a time. Closing it rolls back a transaction that is still open.
class SqlDatabase {
 public:
  enum Mode : uint8_t { kReadWrite, kCreate };

  // `path` is always a file's name, even if it looks like a URI or ":memory:". Statements wait up
  // to a minute for another process's lock.
  static absl::StatusOr<SqlDatabase> Open(const std::string& path, Mode mode);

  // Runs statements that have no parameters.
  absl::Status Execute(const std::string& script);
  // Takes exactly one statement.
  absl::StatusOr<SqlStatement> Prepare(std::string_view sql);

  sqlite3* handle() const { return handle_.get(); }

 private:
  explicit SqlDatabase(sqlite3* handle) : handle_(handle, sqlite3_close_v2) {}

  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_;
};

}  // namespace startrail
