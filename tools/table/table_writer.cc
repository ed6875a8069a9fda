#include "tools/table/table_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/units.h"
#include "base/utf8.h"
#include "tools/analyzer/escape.h"

namespace startrail {
namespace {

std::string ReadableCell(const TableColumn& column, const TableCell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const bool signs = column.kind == TableColumn::kChange;
  if (const auto* real = std::get_if<double>(&cell)) {
    if (column.kind == TableColumn::kShare) return ReadableShare(*real);
    if (column.kind == TableColumn::kGrowth) return absl::StrFormat("%+.2f%%", *real * 100);
    return signs ? absl::StrFormat("%+.3g", *real) : absl::StrFormat("%.6g", *real);
  }
  if (const auto* count = std::get_if<uint64_t>(&cell)) return WithSeparators(*count);
  const auto* number = std::get_if<int64_t>(&cell);
  if (number == nullptr) return "-";
  if (column.kind == TableColumn::kNanos) return ReadableDuration(*number);
  const char* sign = *number < 0 ? "-" : signs && *number > 0 ? "+" : "";
  return sign + WithSeparators(std::llabs(*number));
}

// A time is written with its unit, so its heading needs none.
std::string HeadingOf(const TableColumn& column) {
  std::string heading = column.name;
  if (column.kind == TableColumn::kNanos) heading.replace(heading.rfind("nanos"), 5, "time");
  std::ranges::replace(heading, '_', ' ');
  return heading;
}

}  // namespace

LineSink SinkFor(std::ostream& out) {
  return [&out](std::string_view line) { return static_cast<bool>(out << line); };
}

TableWriter::TableWriter(std::string format, std::vector<TableColumn> columns, LineSink out,
                         TextLayout layout)
    : format_(std::move(format)),
      columns_(std::move(columns)),
      out_(std::move(out)),
      layout_(std::move(layout)),
      widths_(layout_.widths) {
  widths_.resize(columns_.size());
  std::vector<std::string> names(columns_.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = columns_[i].name = Escaped(columns_[i].name);
  if (!format_.starts_with("json")) WriteCells(std::move(names));
}

bool TableWriter::Add(std::span<const TableCell> row) {
  std::vector<std::string> cells(columns_.size());
  for (size_t i = 0; i < row.size(); ++i) {
    cells[i] = Formatted(row[i]);
    const bool is_number = row[i].index() != 0 && !std::holds_alternative<std::string>(row[i]);
    if (is_number) columns_[i].kind = TableColumn::kReal;
  }
  WriteCells(std::move(cells));
  has_rows_ = true;
  return open_;
}

void TableWriter::Finish() {
  WriteHeldRows();
  if (format_ == "json") Write(has_rows_ ? "]\n" : "[]\n");
}

std::string TableWriter::Escaped(std::string_view text) const {
  if (format_ == "tsv") return EscapeCell(text);
  if (format_ == "csv") return EscapeCsv(text);
  return format_ == "text" ? EscapeText(text) : QuoteJson(text);
}

std::string TableWriter::Formatted(const TableCell& cell) const {
  if (const auto* text = std::get_if<std::string>(&cell)) return Escaped(*text);
  if (const auto* number = std::get_if<int64_t>(&cell)) return std::to_string(*number);
  if (const auto* count = std::get_if<uint64_t>(&cell)) return std::to_string(*count);
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr) return format_.starts_with("json") ? "null" : "";
  if (std::isinf(*real)) return *real < 0 ? "-1e999" : "1e999";  // as JSON has no other way
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), *real).ptr};
}

void TableWriter::WriteCells(std::vector<std::string> cells) {
  if (format_ == "text") {
    held_.push_back(std::move(cells));
    if (held_.size() == layout_.held_rows) WriteHeldRows();
  } else if (format_ == "json") {
    for (size_t i = 0; i < cells.size(); ++i) cells[i].insert(0, columns_[i].name + ": ");
    Write((has_rows_ ? ",\n {" : "[{") + absl::StrJoin(cells, ", ") + '}');
  } else if (format_ == "jsonl") {
    for (size_t i = 0; i < cells.size(); ++i) cells[i].insert(0, columns_[i].name + ':');
    Write('{' + absl::StrJoin(cells, ",") + "}\n");
  } else {
    Write(absl::StrJoin(cells, format_ == "csv" ? "," : "\t") + '\n');
  }
}

void TableWriter::WriteHeldRows() {
  const bool fits = layout_.widths.empty();
  for (const std::vector<std::string>& row : held_) {
    for (size_t i = 0; fits && i < row.size(); ++i) {
      widths_[i] = std::max(widths_[i], std::min(CountCharacters(row[i]), layout_.max_padding));
    }
  }
  for (const std::vector<std::string>& row : std::exchange(held_, {})) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = fits ? CountCharacters(row[i]) : row[i].size();
      const std::string padding(widths_[i] - std::min(widths_[i], width), ' ');
      line += columns_[i].kind == TableColumn::kText ? row[i] + padding : padding + row[i];
      line += layout_.gap;
    }
    Write(line.erase(line.find_last_not_of(' ') + 1) + '\n');
  }
}

void WriteTable(const Table& table, const std::string& format, uint64_t limit,
                const LineSink& out) {
  const bool is_text = format == "text";
  if (is_text) out(EscapeText(table.title) + (table.rows.empty() ? ": none\n" : "\n\n"));
  if (is_text && table.rows.empty()) return;
  std::vector<size_t> places;
  std::vector<TableColumn> columns;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const TableColumn& column = table.columns[i];
    if (column.audience == (is_text ? TableColumn::kPrograms : TableColumn::kPeople)) continue;
    places.push_back(i);
    columns.push_back({is_text ? HeadingOf(column) : column.name, column.kind});
  }
  TableWriter writer(format, columns, out, {.max_padding = 48, .held_rows = SIZE_MAX});
  const size_t shown = std::min(table.rows.size(), limit);
  TableRow cells(places.size());
  for (const TableRow& row : std::span(table.rows).first(shown)) {
    for (size_t i = 0; i < places.size(); ++i) {
      cells[i] = is_text ? ReadableCell(columns[i], row[places[i]]) : row[places[i]];
    }
    if (!writer.Add(cells)) return;
  }
  writer.Finish();
  if (is_text && shown < table.rows.size()) {
    out("and " + WithSeparators(table.rows.size() - shown) + " more; -n 0 shows all\n");
  }
}

}  // namespace startrail
