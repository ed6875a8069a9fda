// Writes rows for people or for other programs, with names kept as text in each format.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/table/table.h"

namespace startrail {

// Takes the output a row at a time. False stops the writer.
using LineSink = std::function<bool(std::string_view)>;

LineSink SinkFor(std::ostream& out);

// For the format "text". A column is aligned to the right if it has a number, or is not of kText.
struct TextLayout {
  size_t max_padding = 60;          // a longer cell shifts the rest of its own row, and no other
  size_t held_rows = 10'000;        // how many wait, so that the columns can be made to fit them
  std::vector<size_t> widths = {};  // in bytes; if given, the columns are not fitted
  std::string gap = "  ";
};

// The formats are text, tsv, csv, json and jsonl.
class TableWriter {
 public:
  TableWriter(std::string format, std::vector<TableColumn> columns, LineSink out,
              TextLayout layout = {});

  // False once the sink has had enough.
  bool Add(std::span<const TableCell> row);
  void Finish();

 private:
  std::string Escaped(std::string_view text) const;
  std::string Formatted(const TableCell& cell) const;
  void WriteCells(std::vector<std::string> cells);
  void WriteHeldRows();
  void Write(const std::string& text) { open_ = open_ && out_(text); }

  const std::string format_;
  std::vector<TableColumn> columns_;  // with their names escaped
  const LineSink out_;
  const TextLayout layout_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> held_;
  bool has_rows_ = false;
  bool open_ = true;
};

// Writes at most `limit` rows. As text, the table has its title, and numbers that are easy to read.
void WriteTable(const Table& table, const std::string& format, uint64_t limit, const LineSink& out);

}  // namespace startrail
