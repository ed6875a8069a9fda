#include "tools/db/table_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "spec/text.h"
#include "tools/analyzer/escape.h"

namespace startrail::db {
namespace {

constexpr size_t kMaxHeldRows = 10'000;
constexpr size_t kMaxPadding = 60;  // one long name must not push all rows off the screen

std::string Escape(const std::string& format, std::string_view text) {
  if (format == "json") return QuoteJson(text);
  if (format == "csv") return EscapeCsv(text);
  return format == "tsv" ? EscapeCell(text) : EscapeText(text);
}

std::string Format(const std::string& format, const SqlValue& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return Escape(format, *text);
  if (const auto* count = std::get_if<int64_t>(&cell)) return absl::StrCat(*count);
  if (const auto* blob = std::get_if<SqlBlob>(&cell)) {
    return Escape(format, "x'" + absl::BytesToHexString(std::string(blob->bytes)) + "'");
  }
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr) return format == "json" ? "null" : "";
  if (std::isinf(*real)) return *real < 0 ? "-1e999" : "1e999";  // as JSON has no other way
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), *real).ptr};
}

size_t Width(const std::string& text) {
  return text.size() - std::ranges::count_if(text, IsUtf8Continuation);
}

}  // namespace

void TableWriter::Start(std::span<const std::string> columns, bool align_right) {
  for (const std::string& column : columns) columns_.push_back(Escape(format_, column));
  if (format_ == "text") {
    held_ = {columns_};
    widths_.resize(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) right_.push_back(align_right && i != 0);
  } else if (format_ != "json") {
    out_ << absl::StrJoin(columns_, format_ == "csv" ? "," : "\t") << '\n';
  }
}

void TableWriter::Add(std::span<const SqlValue> row) {
  std::vector<std::string> cells;
  for (const SqlValue& cell : row) cells.push_back(Format(format_, cell));
  if (format_ == "text") {
    for (size_t i = 0; i < row.size(); ++i) {
      if (std::holds_alternative<int64_t>(row[i]) || std::holds_alternative<double>(row[i])) {
        right_[i] = true;
      }
    }
    held_.push_back(std::move(cells));
    if (held_.size() == kMaxHeldRows) WriteHeldRows();
  } else if (format_ == "json") {
    for (size_t i = 0; i < cells.size(); ++i) cells[i].insert(0, columns_[i] + ": ");
    out_ << (rows_ == 0 ? "[{" : ",\n {") << absl::StrJoin(cells, ", ") << '}';
  } else {
    out_ << absl::StrJoin(cells, format_ == "csv" ? "," : "\t") << '\n';
  }
  ++rows_;
}

void TableWriter::Finish() {
  WriteHeldRows();
  if (format_ == "json") out_ << (rows_ == 0 ? "[]\n" : "]\n");
}

void TableWriter::WriteHeldRows() {
  for (const std::vector<std::string>& row : held_) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths_[i] = std::max(widths_[i], std::min(Width(row[i]), kMaxPadding));
    }
  }
  for (const std::vector<std::string>& row : held_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - std::min(widths_[i], Width(row[i])), ' ');
      absl::StrAppend(&line, right_[i] ? padding + row[i] : row[i] + padding, "  ");
    }
    absl::StripTrailingAsciiWhitespace(&line);
    out_ << line << '\n';
  }
  held_.clear();
}

}  // namespace startrail::db
