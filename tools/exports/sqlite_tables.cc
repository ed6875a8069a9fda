#include "tools/exports/sqlite_tables.h"

#include <unistd.h>

#include "absl/strings/str_join.h"
#include "base/temporary_file.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/record_format.h"
#include "tools/output/output_file.h"

namespace startrail {
namespace {

std::string SqlName(std::string_view name) { return QuoteSqlName(EscapeText(name)); }

const char* SqlType(FieldType type) {
  if (type == FieldType::kBytes) return " BLOB";
  return type == FieldType::kString || type == FieldType::kList ? " TEXT" : " INTEGER";
}

const char* SqlType(TableColumn::Kind kind) {
  if (kind == TableColumn::kText) return " TEXT";
  if (kind == TableColumn::kShare) return " REAL";
  return kind == TableColumn::kReal ? " NUMERIC" : " INTEGER";
}

bool HasOwnId(const RecordType& type) {
  return type.kind == RecordKind::kEntity && !type.fields.empty();
}

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteTables>> SqliteTables::Create() {
  absl::StatusOr<NamedFile> file = CreateNamedFile();
  if (!file.ok()) return file.status();
  absl::StatusOr<SqlDatabase> database = SqlDatabase::Open(file->path, SqlDatabase::kReadWrite);
  // Without a journal, SQLite never needs the name again.
  absl::Status status = database.status();
  if (status.ok()) {
    status = database->Execute(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; PRAGMA application_id = " +
        std::to_string(kSqliteExportId));
  }
  unlink(file->path.c_str());
  if (!status.ok()) return status;
  return std::unique_ptr<SqliteTables>(
      new SqliteTables(std::move(file->descriptor), *std::move(database)));
}

uint64_t SqliteTables::SizeOf(const Record& record) {
  constexpr uint64_t kRowBytes = 12;
  constexpr uint64_t kFieldBytes = 3;
  uint64_t size = kRowBytes;
  for (const Value& value : record.values) size += kFieldBytes + value.bytes.size();
  return size;
}

void SqliteTables::AddType(const RecordType& type) {
  std::vector<std::string> columns;
  if (!HasOwnId(type)) columns = {"seq INTEGER PRIMARY KEY", "thread INTEGER REFERENCES Thread"};
  for (const Field& field : type.fields) {
    std::string column = SqlName(field.name) + SqlType(field.type);
    if (columns.empty()) column += " PRIMARY KEY";
    if (field.role == FieldRole::kReference && field.type == FieldType::kUnsigned) {
      column += " REFERENCES " + SqlName(field.entity);
    }
    columns.push_back(std::move(column));
  }
  status_.Update(database_.Execute("CREATE TABLE " + SqlName(type.name) + " (" +
                                   absl::StrJoin(columns, ", ") + ")"));
}

void SqliteTables::Add(ThreadId thread, const Record& record) {
  const RecordType& type = *record.type;
  std::unique_ptr<SqlStatement>& insert = inserts_[&type];
  if (insert == nullptr && status_.ok()) {
    std::vector<std::string> columns;
    if (!HasOwnId(type)) columns = {"seq", "thread"};
    for (const Field& field : type.fields) columns.push_back(SqlName(field.name));
    insert = PrepareInsert(type.name, columns);
  }
  if (!status_.ok()) return;

  const auto id_or_null = [](uint64_t id) {
    return id == 0 ? SqlValue() : SqlValue(static_cast<int64_t>(id));
  };
  values_.clear();
  if (!HasOwnId(type)) values_ = {++records_, id_or_null(static_cast<uint64_t>(thread))};
  texts_.resize(std::max(texts_.size(), type.fields.size()));
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    const Value& value = record.values[i];
    if (field.type == FieldType::kBytes) {
      values_.emplace_back(SqlBlob{value.bytes});
    } else if (field.type == FieldType::kString || field.type == FieldType::kList) {
      texts_[i] = field.type == FieldType::kList ? ListText(value.bytes) : EscapeText(value.bytes);
      values_.emplace_back(texts_[i]);
    } else if (field.role == FieldRole::kReference) {
      values_.push_back(id_or_null(value.number));
    } else {
      values_.emplace_back(static_cast<int64_t>(value.number));
    }
  }
  status_ = insert->Run(values_);
}

void SqliteTables::Add(const std::string& name, const Table& table) {
  std::vector<size_t> columns;
  std::vector<std::string> names;
  std::vector<std::string> definitions;
  for (const TableColumn& column : table.columns) {
    if (column.audience == TableColumn::kPeople) continue;
    columns.push_back(&column - table.columns.data());
    names.push_back(SqlName(column.name));
    definitions.push_back(names.back() + SqlType(column.kind));
  }
  status_.Update(database_.Execute("CREATE TABLE " + SqlName(name) + " (" +
                                   absl::StrJoin(definitions, ", ") + ")"));
  const std::unique_ptr<SqlStatement> insert = PrepareInsert(name, names);
  texts_.resize(std::max(texts_.size(), columns.size()));
  for (size_t row = 0; row < table.rows.size() && status_.ok(); ++row) {
    values_.assign(columns.size(), {});
    for (size_t i = 0; i < columns.size(); ++i) {
      const TableCell& cell = table.rows[row][columns[i]];
      if (const auto* number = std::get_if<int64_t>(&cell)) values_[i] = *number;
      if (const auto* real = std::get_if<double>(&cell)) values_[i] = *real;
      if (const auto* text = std::get_if<std::string>(&cell))
        values_[i] = texts_[i] = EscapeText(*text);
    }
    status_ = insert->Run(values_);
  }
}

absl::Status SqliteTables::CopyTo(ExportOutput& out) {
  if (status_.ok()) status_ = database_.Execute("COMMIT");
  if (!status_.ok()) {
    return absl::UnknownError("cannot build the database in the temporary folder: " +
                              std::string(status_.message()));
  }
  std::string block(size_t{1} << 16, '\0');
  while (true) {
    const ssize_t size = read(file_.get(), block.data(), block.size());
    if (size < 0) return SystemError("cannot read the temporary database");
    if (size == 0 || !out.Emit(std::string_view(block).substr(0, size))) return absl::OkStatus();
  }
}

// A later record of an entity replaces the earlier.
std::unique_ptr<SqlStatement> SqliteTables::PrepareInsert(const std::string& table,
                                                          const std::vector<std::string>& columns) {
  const std::vector<std::string> marks(columns.size(), "?");
  absl::StatusOr<SqlStatement> insert = database_.Prepare(
      "INSERT OR REPLACE INTO " + SqlName(table) + " (" + absl::StrJoin(columns, ", ") +
      ") VALUES (" + absl::StrJoin(marks, ", ") + ")");
  status_.Update(insert.status());
  return insert.ok() ? std::make_unique<SqlStatement>(*std::move(insert)) : nullptr;
}

}  // namespace startrail
