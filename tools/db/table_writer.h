// Writes rows for people or for other programs, with names kept as text in each format.
#pragma once

#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tools/sqlite/sqlite.h"

namespace startrail::db {

class TableWriter {
 public:
  static std::vector<std::string> Formats() { return {"text", "tsv", "csv", "json"}; }

  TableWriter(std::string format, std::ostream& out) : format_(std::move(format)), out_(out) {}

  // With `align_right`, the text of all columns but the first is aligned as numbers are.
  void Start(std::span<const std::string> columns, bool align_right = false);
  void Add(std::span<const SqlValue> row);
  void Finish();

 private:
  void WriteHeldRows();

  std::string format_;
  std::ostream& out_;
  std::vector<std::string> columns_;
  size_t rows_ = 0;
  // Text waits until the widths are known.
  std::vector<std::vector<std::string>> held_;
  std::vector<size_t> widths_;
  std::vector<bool> right_;
};

}  // namespace startrail::db
