#include "tools/db/transaction.h"

#include <utility>

namespace startrail::db {

// A writer that began as a reader could deadlock with another, so it takes its lock at once.
Transaction::Transaction(SqlDatabase& file, Kind kind)
    : file_(file), status_(file.Execute(kind == kWriting ? "BEGIN IMMEDIATE" : "BEGIN")) {}

Transaction::~Transaction() {
  prepared_.clear();
  file_.Execute("ROLLBACK").IgnoreError();  // fails if there is nothing left to undo
}

void Transaction::Execute(const std::string& script) {
  if (ok()) status_ = file_.Execute(script);
}

void Transaction::Run(std::string_view sql, std::initializer_list<SqlValue> values,
                      const std::function<void(const SqlStatement&)>& on_row) {
  if (!ok()) return;
  auto found = prepared_.find(sql);
  if (found == prepared_.end()) {
    absl::StatusOr<SqlStatement> prepared = file_.Prepare(sql);
    status_ = prepared.status();
    if (!ok()) return;
    found = prepared_.emplace(sql, *std::move(prepared)).first;
  }
  SqlStatement& statement = found->second;
  statement.Bind(values);
  while (statement.Next()) {
    if (on_row) on_row(statement);
  }
  status_ = statement.status();
}

int64_t Transaction::Integer(std::string_view sql) {
  int64_t result = 0;
  Run(sql, {}, [&](const SqlStatement& row) { result = row.Integer(0); });
  return result;
}

absl::Status Transaction::Commit() {
  Execute("COMMIT");
  return status_;
}

}  // namespace startrail::db
