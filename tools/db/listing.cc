#include "tools/db/listing.h"

#include <map>
#include <optional>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/units.h"
#include "spec/diagnostics.h"
#include "spec/glob.h"
#include "tools/analyzer/pipeline/metric.h"
#include "tools/table/table_writer.h"

namespace startrail::db {
namespace {

// *J starts its bins elsewhere than we do, but ends them at the same bounds.
struct RowKey {
  std::string metric;
  std::string space;
  std::string bin_name = {};
  int64_t bin_end = 0;  // for a named bin, how many had that name before it

  auto operator<=>(const RowKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct ComparedRow {
  std::string bin;
  std::string unit;
  std::map<size_t, Number> values;  // by the run's position
};

using ComparedRows = std::map<RowKey, ComparedRow>;

std::string BinLabel(const BinShare& bin) {
  if (!bin.name.empty()) return bin.name;
  if (!bin.high) return absl::StrCat(bin.low, " or more");
  return bin.high == bin.low ? absl::StrCat(bin.low) : absl::StrCat(bin.low, " to ", *bin.high);
}

void AddRows(const Measurement& measurement, size_t position, ComparedRows& rows) {
  const auto add = [&](const RowKey& key, const std::string& bin, Number value) {
    rows.try_emplace(key, ComparedRow{bin, measurement.unit, {}}).first->second.values[position] =
        value;
  };
  if (measurement.bins.empty()) add({measurement.metric, measurement.space}, "", measurement.value);
  std::map<std::string, int64_t> namesakes;
  for (const BinShare& bin : measurement.bins) {
    add({measurement.metric, measurement.space, bin.name,
         bin.name.empty() ? bin.high.value_or(INT64_MAX) : namesakes[bin.name]++},
        BinLabel(bin), bin.share ? Number(*bin.share) : Number());
  }
}

// Adds the rows of one glob or name.
absl::Status Collect(std::span<const Run> runs, std::string glob, std::string space,
                     ComparedRows& rows) {
  if (const MetricChoice choice = FindMetric(glob); choice.metric != nullptr) {
    glob = choice.metric->name;
    if (choice.space) space = SpaceName(*choice.space);
  }
  std::set<std::string_view> spaces;
  std::set<std::string_view> metrics;
  bool found = false;
  for (size_t i = 0; i < runs.size(); ++i) {
    for (const Measurement& measurement : runs[i].measurements) {
      spaces.insert(measurement.space);
      if (!GlobMatches(space, measurement.space, GlobMode::kExact)) continue;
      metrics.insert(measurement.metric);
      if (!GlobMatches(glob, measurement.metric, GlobMode::kIgnoreCase)) continue;
      AddRows(measurement, i, rows);
      found = true;
    }
  }
  if (found) return absl::OkStatus();
  for (const Run& run : runs) {
    const auto missing = run.unavailable.find(glob);
    if (missing != run.unavailable.end()) {
      return absl::NotFoundError(glob + " is unavailable: " + missing->second);
    }
  }
  const bool has_space = !metrics.empty();
  const std::set<std::string_view>& known = has_space ? metrics : spaces;
  const std::string& wanted = has_space ? glob : space;
  return absl::NotFoundError(
      absl::StrCat("these runs have no ", has_space ? "metric " : "space ", Quote(wanted),
                   SuggestName(wanted, std::vector(known.begin(), known.end()))));
}

std::optional<double> Real(const ComparedRow& row, size_t position) {
  const auto found = row.values.find(position);
  if (found == row.values.end()) return std::nullopt;
  if (const auto* count = std::get_if<int64_t>(&found->second)) return static_cast<double>(*count);
  const auto* real = std::get_if<double>(&found->second);
  return real == nullptr ? std::nullopt : std::optional(*real);
}

std::optional<double> RatioToFirst(const ComparedRow& row, size_t position) {
  const std::optional<double> first = Real(row, 0);
  const std::optional<double> own = Real(row, position);
  if (!first || !own) return std::nullopt;
  if (*own == *first) return 1;
  return *first == 0 ? std::nullopt : std::optional(*own / *first);
}

std::string ValueText(const ComparedRow& row, size_t position) {
  if (!row.values.contains(position)) return "-";
  const auto* count = std::get_if<int64_t>(&row.values.at(position));
  if (count != nullptr) return *count < 0 ? absl::StrCat(*count) : WithSeparators(*count);
  const std::optional<double> real = Real(row, position);
  if (!real) return "null";
  return row.unit == "share" ? Rounded(*real * 100) + "%" : Rounded(*real);
}

std::string ChangeText(std::optional<double> ratio) {
  if (!ratio) return "";
  if (*ratio == 1) return "=";
  if (*ratio >= 2) return "x" + Rounded(*ratio);
  return (*ratio > 1 ? "+" : "") + Rounded((*ratio - 1) * 100) + "%";
}

void WriteAsText(std::span<const Run> runs, const ComparedRows& rows, const std::string& space,
                 std::ostream& out) {
  WriteRuns(std::vector<RunLabel>(runs.begin(), runs.end()), "text", out);
  out << '\n';
  std::vector<TableColumn> columns =
      ColumnsNamed({IsGlob(space) ? "metric" : "metric, in " + space});
  for (size_t i = 0; i < runs.size(); ++i) {
    columns.push_back({absl::StrCat("run ", runs[i].id), TableColumn::kReal});
    if (i != 0) columns.push_back({"change", TableColumn::kChange});
  }
  TableWriter table("text", columns, SinkFor(out));
  for (const auto& [key, row] : rows) {
    std::string name = key.metric;
    if (!row.bin.empty()) name += " " + row.bin;
    if (key.space != space) name += ", in " + key.space;
    TableRow cells = {name};
    for (size_t i = 0; i < runs.size(); ++i) {
      cells.emplace_back(ValueText(row, i));
      if (i != 0) cells.emplace_back(ChangeText(RatioToFirst(row, i)));
    }
    table.Add(cells);
  }
  table.Finish();
}

void WriteAsData(std::span<const Run> runs, const ComparedRows& rows, const std::string& format,
                 std::ostream& out) {
  std::vector<std::string> titles = {"space", "metric", "bin"};
  for (size_t i = 0; i < runs.size(); ++i) {
    titles.push_back(absl::StrCat("run_", runs[i].id));
    if (i != 0) titles.push_back(absl::StrCat("ratio_", runs[i].id));
  }
  TableWriter table(format, ColumnsNamed(titles), SinkFor(out));
  for (const auto& [key, row] : rows) {
    TableRow cells = {key.space, key.metric, TableCell()};
    if (!row.bin.empty()) cells.back() = row.bin;
    for (size_t i = 0; i < runs.size(); ++i) {
      const Number value = row.values.contains(i) ? row.values.at(i) : Number();
      cells.push_back(std::visit([](auto own) { return TableCell(own); }, value));
      const std::optional<double> ratio = RatioToFirst(row, i);
      if (i != 0) cells.push_back(CellOf(ratio));
    }
    table.Add(cells);
  }
  table.Finish();
}

}  // namespace

void WriteRuns(std::span<const RunLabel> runs, const std::string& format, std::ostream& out) {
  const bool brief = format == "text";
  std::vector<std::string> titles = {"id", "benchmark", "jvm", "tags", "added", "complete"};
  if (!brief) titles.insert(titles.end(), {"source", "command_line", "notes"});
  TableWriter table(format, ColumnsNamed(titles), SinkFor(out));
  for (const RunLabel& run : runs) {
    const std::string tags = absl::StrJoin(run.tags, " ", [](std::string* text, const auto& tag) {
      absl::StrAppend(text, tag.first, tag.second.empty() ? "" : "=", tag.second);
    });
    const TableCell complete =
        brief ? TableCell(run.complete ? "yes" : "no") : TableCell(int64_t{run.complete});
    const TableRow cells = {run.id,   run.benchmark, run.jvm,          tags,     run.added,
                            complete, run.source,    run.command_line, run.notes};
    table.Add(std::span(cells).first(titles.size()));
  }
  table.Finish();
}

absl::Status WriteComparison(std::span<const Run> runs, const ComparisonOptions& options,
                             std::ostream& out) {
  ComparedRows rows;
  std::vector<std::string> globs = options.metrics;
  if (globs.empty()) globs = {"*"};
  for (const std::string& glob : globs) {
    if (absl::Status status = Collect(runs, glob, options.space, rows); !status.ok()) return status;
  }
  if (options.format == "text") {
    WriteAsText(runs, rows, options.space, out);
  } else {
    WriteAsData(runs, rows, options.format, out);
  }
  return absl::OkStatus();
}

absl::Status WriteAnswer(Database& database, Query query, const std::string& format,
                         std::ostream& out) {
  const auto cell_of = []<typename T>(const T& value) -> TableCell {
    if constexpr (std::is_same_v<T, SqlBlob>) {
      return "x'" + absl::BytesToHexString(std::string(value.bytes)) + "'";
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return std::string(value);
    } else {
      return value;
    }
  };
  std::optional<TableWriter> table;
  query.on_columns = [&](std::span<const std::string> names) {
    table.emplace(format, ColumnsNamed(std::vector(names.begin(), names.end())), SinkFor(out));
  };
  query.on_row = [&](std::span<const SqlValue> row) {
    TableRow cells;
    for (const SqlValue& value : row) cells.push_back(std::visit(cell_of, value));
    return table->Add(cells);
  };
  absl::Status status = database.Ask(query);
  if (status.ok()) table->Finish();
  return status;
}

}  // namespace startrail::db
