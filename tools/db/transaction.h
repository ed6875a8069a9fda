// Runs a series of statements as one transaction, and checks for failure once, at its end.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "tools/sqlite/sqlite.h"

namespace startrail::db {

// After a failure, statements do nothing. Without Commit, all is undone.
class Transaction {
 public:
  enum Kind : uint8_t { kReading, kWriting };

  Transaction(SqlDatabase& file, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Execute(const std::string& script);
  void Run(std::string_view sql, std::initializer_list<SqlValue> values = {},
           const std::function<void(const SqlStatement&)>& on_row = {});
  // The first column of the last row, or 0.
  int64_t Integer(std::string_view sql);
  bool ok() const { return status_.ok(); }
  absl::Status Commit();

 private:
  SqlDatabase& file_;
  std::map<std::string, SqlStatement, std::less<>> prepared_;
  absl::Status status_;
};

}  // namespace startrail::db
