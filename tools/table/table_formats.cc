#include "tools/table/table_formats.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_format.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/readable.h"

namespace startrail {
namespace {

// A longer cell shifts the rest of its own row, and no other.
constexpr size_t kMaxPadding = 48;

std::vector<const TableColumn*> ColumnsBut(const Table& table, TableColumn::Audience audience) {
  std::vector<const TableColumn*> columns;
  for (const TableColumn& column : table.columns) {
    if (column.audience != audience) columns.push_back(&column);
  }
  return columns;
}

std::string ReadableCell(const TableColumn& column, const TableCell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return EscapeText(*text);
  const bool signs = column.kind == TableColumn::kChange;
  if (const auto* real = std::get_if<double>(&cell)) {
    if (column.kind == TableColumn::kShare) return ReadableShare(*real);
    if (column.kind == TableColumn::kGrowth) return absl::StrFormat("%+.2f%%", *real * 100);
    return signs ? absl::StrFormat("%+.3g", *real) : absl::StrFormat("%.6g", *real);
  }
  const auto* number = std::get_if<int64_t>(&cell);
  if (number == nullptr) return "-";
  if (column.kind == TableColumn::kNanos) return ReadableAmount(kByTime, *number);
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

size_t WidthOf(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

using Escape = std::string (*)(std::string_view);

std::string ExactCell(const TableCell& cell, Escape escape, const char* null) {
  if (const auto* text = std::get_if<std::string>(&cell)) return escape(*text);
  if (const auto* number = std::get_if<int64_t>(&cell)) return std::to_string(*number);
  if (cell.index() == 0) return null;
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), std::get<double>(cell)).ptr};
}

void WriteSeparated(const Table& table, uint64_t limit, const LineSink& out, char separator,
                    Escape escape) {
  const std::vector<const TableColumn*> columns = ColumnsBut(table, TableColumn::kPeople);
  for (size_t row = 0; row <= std::min(table.rows, limit); ++row) {
    std::string line;
    for (const TableColumn* column : columns) {
      line += row == 0 ? column->name : ExactCell(column->cells[row - 1], escape, "");
      line += column == columns.back() ? '\n' : separator;
    }
    if (!out(line)) return;
  }
}

}  // namespace

LineSink SinkFor(std::ostream& out) {
  return [&out](std::string_view line) { return static_cast<bool>(out << line); };
}

void WriteTableText(const Table& table, uint64_t limit, const LineSink& out) {
  const size_t shown = std::min(table.rows, limit);
  out(EscapeText(table.title) + (table.rows == 0 ? ": none\n" : "\n\n"));
  if (table.rows == 0) return;
  std::vector<std::string> lines(shown + 1);
  for (const TableColumn* column : ColumnsBut(table, TableColumn::kPrograms)) {
    std::vector<std::string> cells = {HeadingOf(*column)};
    for (size_t row = 0; row < shown; ++row) {
      cells.push_back(ReadableCell(*column, column->cells[row]));
    }
    size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, WidthOf(cell));
    width = std::min(width, kMaxPadding);
    for (size_t row = 0; row <= shown; ++row) {
      const std::string padding(width - std::min(width, WidthOf(cells[row])), ' ');
      lines[row] +=
          column->kind == TableColumn::kText ? cells[row] + padding : padding + cells[row];
      lines[row] += "  ";
    }
  }
  for (std::string& line : lines) {
    if (!out(line.erase(line.find_last_not_of(' ') + 1) + '\n')) return;
  }
  if (shown < table.rows)
    out("and " + WithSeparators(table.rows - shown) + " more; -n 0 shows all\n");
}

void WriteTableTsv(const Table& table, uint64_t limit, const LineSink& out) {
  WriteSeparated(table, limit, out, '\t', EscapeCell);
}

void WriteTableCsv(const Table& table, uint64_t limit, const LineSink& out) {
  WriteSeparated(table, limit, out, ',', EscapeCsv);
}

void WriteTableJsonLines(const Table& table, uint64_t limit, const LineSink& out) {
  const std::vector<const TableColumn*> columns = ColumnsBut(table, TableColumn::kPeople);
  for (size_t row = 0; row < std::min(table.rows, limit); ++row) {
    std::string line;
    for (const TableColumn* column : columns) {
      line += line.empty() ? '{' : ',';
      line += QuoteJson(column->name) + ':' + ExactCell(column->cells[row], QuoteJson, "null");
    }
    if (!out(line + "}\n")) return;
  }
}

std::string ReadableAmount(const Measure& measure, uint64_t amount) {
  if (measure != kByTime) return WithSeparators(amount);
  const auto nanos = static_cast<double>(amount);
  if (nanos >= 1e9) return absl::StrFormat("%.2f s", nanos / 1e9);
  if (nanos >= 1e6) return absl::StrFormat("%.2f ms", nanos / 1e6);
  return absl::StrFormat("%.2f us", nanos / 1e3);
}

std::string AmountWithUnit(const Measure& measure, uint64_t amount) {
  std::string number = ReadableAmount(measure, amount);
  if (measure == kByTime) return number;
  return number + " " + std::string(measure.unit.substr(0, measure.unit.size() - (amount == 1)));
}

std::string ReadableShare(Ratio share) {
  return share ? absl::StrFormat("%.1f%%", *share * 100) : "-";
}

}  // namespace startrail
