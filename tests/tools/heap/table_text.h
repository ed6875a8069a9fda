// A table's rows as lines, with bars between the cells.
#pragma once

#include <string>

#include "tools/heap/report.h"

namespace startrail {

inline std::string Text(const Table& table) {
  std::string text;
  for (const TableRow& row : table.rows) {
    for (const TableCell& cell : row) {
      if (const auto* words = std::get_if<std::string>(&cell)) text += *words;
      if (const auto* number = std::get_if<uint64_t>(&cell)) text += std::to_string(*number);
      if (const auto* change = std::get_if<int64_t>(&cell)) text += std::to_string(*change);
      text += &cell == &row.back() ? "\n" : "|";
    }
  }
  return text;
}

}  // namespace startrail
