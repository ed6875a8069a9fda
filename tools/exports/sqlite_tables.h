// Builds a database of records and tables in a nameless file, and then copies it out.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "proto/container/trace.h"
#include "tools/exports/export_output.h"
#include "tools/sqlite/sqlite.h"
#include "tools/table/table.h"

namespace startrail {

// The first failure sticks, and CopyTo reports it.
class SqliteTables {
 public:
  static absl::StatusOr<std::unique_ptr<SqliteTables>> Create();
  // About what Add would take.
  static uint64_t SizeOf(const Record& record);

  void AddType(const RecordType& type);
  // Its type must have been added, though the record may have fewer fields.
  void Add(ThreadId thread, const Record& record);
  void Add(const std::string& name, const Table& table);
  absl::Status CopyTo(ExportOutput& out);

 private:
  SqliteTables(FileDescriptor file, SqlDatabase database)
      : file_(std::move(file)), database_(std::move(database)) {}

  // Null after a failure.
  std::unique_ptr<SqlStatement> PrepareInsert(const std::string& table,
                                              const std::vector<std::string>& columns);

  FileDescriptor file_;
  SqlDatabase database_;
  absl::flat_hash_map<const RecordType*, std::unique_ptr<SqlStatement>> inserts_;
  int64_t records_ = 0;
  std::vector<SqlValue> values_;
  std::vector<std::string> texts_;  // that `values_` points into
  absl::Status status_;
};

}  // namespace startrail
