#include "tools/sqlite/sqlite.h"

#include "absl/strings/str_replace.h"

namespace startrail {
namespace {

constexpr int kLockWaitMillis = 60'000;

absl::Status LastError(sqlite3* database) { return absl::UnknownError(sqlite3_errmsg(database)); }

// SQLite takes a null pointer for NULL, and an empty view may have one.
const char* StartOf(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

struct Binder {
  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, StartOf(text), text.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
  int operator()(SqlBlob blob) const {
    return sqlite3_bind_blob64(statement, index, StartOf(blob.bytes), blob.bytes.size(),
                               SQLITE_TRANSIENT);
  }

  sqlite3_stmt* statement;
  int index;
};

}  // namespace

std::string QuoteSqlName(std::string_view name) {
  return '"' + absl::StrReplaceAll(std::string(name), {{"\"", "\"\""}}) + '"';
}

void SqlStatement::Check(int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  status_.Update(LastError(sqlite3_db_handle(handle())));
}

void SqlStatement::Bind(std::span<const SqlValue> values) {
  sqlite3_reset(handle());
  status_ = absl::OkStatus();
  int index = 0;
  for (const SqlValue& value : values) Check(std::visit(Binder{handle(), ++index}, value));
}

bool SqlStatement::Next() {
  if (!status_.ok()) return false;
  const int code = sqlite3_step(handle());
  Check(code);
  return code == SQLITE_ROW;
}

absl::Status SqlStatement::Run(std::span<const SqlValue> values) {
  Bind(values);
  while (Next()) {
  }
  return status_;
}

std::string_view SqlStatement::ColumnName(int column) const {
  const char* name = sqlite3_column_name(handle(), column);
  return name == nullptr ? "" : name;
}

SqlValue SqlStatement::Column(int column) const {
  switch (sqlite3_column_type(handle(), column)) {
    case SQLITE_INTEGER:
      return Integer(column);
    case SQLITE_FLOAT:
      return sqlite3_column_double(handle(), column);
    case SQLITE_TEXT:
      return Text(column);
    case SQLITE_BLOB:
      return SqlBlob{Text(column)};
    default:
      return {};
  }
}

std::string_view SqlStatement::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle(), column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(handle(), column))};
}

absl::StatusOr<SqlDatabase> SqlDatabase::Open(const std::string& path, Mode mode) {
  const int flags = SQLITE_OPEN_READWRITE | (mode == kCreate ? SQLITE_OPEN_CREATE : 0);
  const std::string name = path.starts_with('/') ? path : "./" + path;
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  SqlDatabase database(handle);
  if (code != SQLITE_OK) return LastError(handle);
  sqlite3_busy_timeout(handle, kLockWaitMillis);
  return database;
}

absl::Status SqlDatabase::Execute(const std::string& script) {
  const int code = sqlite3_exec(handle(), script.c_str(), nullptr, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : LastError(handle());
}

absl::StatusOr<SqlStatement> SqlDatabase::Prepare(std::string_view sql) {
  const char* rest = StartOf(sql);
  const char* const end = rest + sql.size();
  const auto next = [&](sqlite3_stmt*& statement) {
    return sqlite3_prepare_v2(handle(), rest, static_cast<int>(end - rest), &statement, &rest);
  };
  sqlite3_stmt* first = nullptr;
  if (next(first) != SQLITE_OK) return LastError(handle());
  if (first == nullptr) return absl::InvalidArgumentError("there is no SQL statement");
  SqlStatement statement(first);
  sqlite3_stmt* second = nullptr;
  const bool more = next(second) != SQLITE_OK || second != nullptr;
  sqlite3_finalize(second);
  if (more) return absl::InvalidArgumentError("give one SQL statement at a time");
  return statement;
}

}  // namespace startrail
