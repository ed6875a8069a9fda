#include "tools/db/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <map>
#include <optional>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "base/file_descriptor.h"
#include "tools/analyzer/pipeline/metric.h"
#include "tools/db/text.h"
#include "tools/db/transaction.h"

namespace startrail::db {
namespace {

using Tags = std::map<std::string, std::string>;

absl::Status Failure(const char* action, const std::string& path, const absl::Status& cause) {
  return cause.ok() ? cause : Explained(absl::StrCat("cannot ", action, " ", path), cause);
}

absl::Status NoSuchRun(const std::string& path, int64_t id) {
  return absl::NotFoundError(absl::StrCat(path, " has no run ", id));
}

template <typename T>
SqlValue OrNull(const std::optional<T>& value) {
  return value ? SqlValue(*value) : SqlValue();
}

template <typename T>
std::optional<T> IfPresent(const SqlValue& value) {
  const T* present = std::get_if<T>(&value);
  return present == nullptr ? std::nullopt : std::optional(*present);
}

Tags StorableTags(const Tags& tags) {
  Tags storable;
  for (const auto& [name, value] : tags) storable[Storable(name)] = Storable(value);
  return storable;
}

void InsertMeasurement(Transaction& transaction, int64_t run, const Measurement& measurement) {
  const std::string space = Storable(measurement.space);
  const std::string metric = Storable(measurement.metric);
  const auto known = Metrics().find(metric);
  const std::string definition = known == Metrics().end() ? "" : known->second.definition;
  transaction.Run(
      "INSERT INTO metrics VALUES (?1, ?2, ?3) "
      "ON CONFLICT (name) DO UPDATE SET definition = ?3 WHERE ?3 NOT IN ('', definition)",
      {metric, Storable(measurement.unit), definition});
  if (!measurement.metric.ends_with(".bin")) {
    const SqlValue value = std::visit([](auto own) { return SqlValue(own); }, measurement.value);
    transaction.Run("INSERT INTO results VALUES (?, ?, ?, ?)", {run, space, metric, value});
  }
  int64_t position = 0;
  for (const BinShare& bin : measurement.bins) {
    transaction.Run("INSERT INTO bins VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    {run, space, metric, ++position, bin.low, OrNull(bin.high), Storable(bin.name),
                     OrNull(bin.share)});
  }
}

int64_t InsertRun(Transaction& transaction, const Run& run) {
  transaction.Run(
      "INSERT INTO runs (benchmark, jvm, source, command_line, complete, notes) "
      "VALUES (?, ?, ?, ?, ?, ?)",
      {Storable(run.benchmark), Storable(run.jvm), Storable(run.source), Storable(run.command_line),
       int64_t{run.complete}, Storable(run.notes)});
  const int64_t id = transaction.Integer("SELECT last_insert_rowid()");
  for (const auto& [name, value] : StorableTags(run.tags)) {
    transaction.Run("INSERT INTO tags VALUES (?, ?, ?)", {id, name, value});
  }
  for (const Measurement& measurement : run.measurements) {
    InsertMeasurement(transaction, id, measurement);
  }
  for (const auto& [metric, reason] : run.unavailable) {
    transaction.Run("INSERT INTO unavailable VALUES (?, ?, ?)",
                    {id, Storable(metric), Storable(reason)});
  }
  return id;
}

// Those whose ids are in the range.
std::vector<RunLabel> ReadLabels(Transaction& transaction, int64_t first = INT64_MIN,
                                 int64_t last = INT64_MAX) {
  std::vector<RunLabel> labels;
  transaction.Run(
      "SELECT id, benchmark, jvm, added, source, command_line, complete, notes, name, value "
      "FROM runs LEFT JOIN tags ON run = id WHERE id BETWEEN ? AND ? ORDER BY id",
      {first, last}, [&](const SqlStatement& row) {
        const auto text = [&](int column) { return std::string(row.Text(column)); };
        if (labels.empty() || labels.back().id != row.Integer(0)) {
          labels.push_back({row.Integer(0), text(1), text(2), Tags(), text(3), text(4), text(5),
                            row.Integer(6) != 0, text(7)});
        }
        if (IfPresent<std::string_view>(row.Column(8))) labels.back().tags[text(8)] = text(9);
      });
  return labels;
}

std::vector<Measurement> ReadMeasurements(Transaction& transaction, int64_t run) {
  std::map<std::pair<std::string, std::string>, Measurement> found;
  const auto measurement_in = [&](const SqlStatement& row) -> Measurement& {
    Measurement& measurement = found[{std::string(row.Text(0)), std::string(row.Text(1))}];
    std::tie(measurement.metric, measurement.space, measurement.unit) =
        std::tuple(row.Text(0), row.Text(1), row.Text(2));
    return measurement;
  };
  transaction.Run(
      "SELECT metric, space, unit, value FROM results JOIN metrics ON name = metric WHERE run = ?",
      {run}, [&](const SqlStatement& row) {
        Number& value = measurement_in(row).value;
        const SqlValue stored = row.Column(3);
        if (const auto count = IfPresent<int64_t>(stored)) value = *count;
        if (const auto real = IfPresent<double>(stored)) value = *real;
      });
  transaction.Run(
      "SELECT metric, space, unit, low, high, share, bins.name "
      "FROM bins JOIN metrics ON metrics.name = metric WHERE run = ? ORDER BY position",
      {run}, [&](const SqlStatement& row) {
        measurement_in(row).bins.push_back({row.Integer(3), IfPresent<int64_t>(row.Column(4)),
                                            IfPresent<double>(row.Column(5)),
                                            std::string(row.Text(6))});
      });
  std::vector<Measurement> measurements;
  measurements.reserve(found.size());
  for (auto& [key, measurement] : found) measurements.push_back(std::move(measurement));
  return measurements;
}

constexpr std::string_view kDeleteRun = "DELETE FROM runs WHERE id = ?";

void DeleteTwins(Transaction& transaction, std::span<const Run> runs) {
  const std::vector<RunLabel> labels = ReadLabels(transaction);
  for (const Run& run : runs) {
    const std::tuple key(Storable(run.benchmark), Storable(run.jvm), StorableTags(run.tags));
    for (const RunLabel& old : labels) {
      if (std::tie(old.benchmark, old.jvm, old.tags) == key) transaction.Run(kDeleteRun, {old.id});
    }
  }
}

}  // namespace

absl::StatusOr<Database> Database::Open(const std::string& path, Access access) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && access != Access::kCreate) return SystemError("cannot open " + path);
  // SQLite takes a file of one byte for an empty database, and would wait for ever on a FIFO.
  if (exists && (!S_ISREG(status.st_mode) || status.st_size == 1)) {
    return absl::InvalidArgumentError("cannot open " + path + ": file is not a database");
  }
  // It names the programs and their threads. SQLite gives its journal the same permissions.
  if (!exists &&
      !FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR))
           .valid()) {
    return SystemError("cannot create " + path);
  }
  // Even a reader asks to write, as it may have to undo what a killed writer left. SQLite settles
  // for reading where it has no right to more.
  absl::StatusOr<SqlDatabase> file = SqlDatabase::Open(
      path, access == Access::kCreate ? SqlDatabase::kCreate : SqlDatabase::kReadWrite);
  absl::Status opened = file.status();
  if (opened.ok()) {
    opened = file->Execute(access == Access::kRead ? "PRAGMA query_only = ON"
                                                   : "PRAGMA foreign_keys = ON");
  }
  if (opened.ok() && access != Access::kRead && sqlite3_db_readonly(file->handle(), "main") == 1) {
    opened = absl::PermissionDeniedError("it is read-only");
  }
  if (opened.ok()) opened = CheckSchema(*file, access == Access::kCreate);
  if (!opened.ok()) return Failure("open", path, opened);
  return Database(path, *std::move(file));
}

absl::StatusOr<std::vector<int64_t>> Database::Add(std::span<const Run> runs, bool replace) {
  Transaction transaction(file_, Transaction::kWriting);
  if (replace) DeleteTwins(transaction, runs);
  std::vector<int64_t> ids;
  for (const Run& run : runs) ids.push_back(InsertRun(transaction, run));
  const absl::Status status = transaction.Commit();
  if (!status.ok()) return Failure("add to", path_, status);
  return ids;
}

absl::Status Database::Remove(std::span<const int64_t> ids) {
  Transaction transaction(file_, Transaction::kWriting);
  for (const int64_t id : ids) {
    if (ReadLabels(transaction, id, id).empty() && transaction.ok()) return NoSuchRun(path_, id);
  }
  for (const int64_t id : ids) transaction.Run(kDeleteRun, {id});
  return Failure("remove from", path_, transaction.Commit());
}

absl::StatusOr<std::vector<RunLabel>> Database::List() {
  Transaction transaction(file_, Transaction::kReading);
  std::vector<RunLabel> labels = ReadLabels(transaction);
  const absl::Status status = transaction.Commit();
  if (!status.ok()) return Failure("read", path_, status);
  return labels;
}

absl::StatusOr<Run> Database::Load(int64_t id) {
  Transaction transaction(file_, Transaction::kReading);
  const std::vector<RunLabel> labels = ReadLabels(transaction, id, id);
  Run run{labels.empty() ? RunLabel() : labels.front(), ReadMeasurements(transaction, id), {}};
  transaction.Run(
      "SELECT metric, reason FROM unavailable WHERE run = ?", {id},
      [&](const SqlStatement& row) { run.unavailable.emplace(row.Text(0), row.Text(1)); });
  const absl::Status status = transaction.Commit();
  if (!status.ok()) return Failure("read", path_, status);
  if (labels.empty()) return NoSuchRun(path_, id);
  return run;
}

}  // namespace startrail::db
