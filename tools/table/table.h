// A result in named columns of typed cells, which every output format can write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace startrail {

// Text is unescaped.
using TableCell = std::variant<std::monostate, int64_t, uint64_t, double, std::string>;
using TableRow = std::vector<TableCell>;

struct TableColumn {
  enum Kind : uint8_t { kCount, kChange, kNanos, kShare, kGrowth, kReal, kText };
  // People get a method in one readable column, and programs get its parts.
  enum Audience : uint8_t { kEveryone, kPeople, kPrograms };

  std::string name;
  Kind kind = kText;
  Audience audience = kEveryone;
};

inline std::vector<TableColumn> ColumnsNamed(const std::vector<std::string>& names) {
  std::vector<TableColumn> columns(names.size());
  for (size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
  return columns;
}

struct Table {
  std::vector<TableColumn> columns;
  std::vector<TableRow> rows = {};
  std::string title = {};
};

// Signed, as SQLite's numbers and the difference of two counts are.
inline TableCell CellOf(uint64_t count) { return static_cast<int64_t>(count); }
inline TableCell CellOf(std::optional<double> real) {
  return real ? TableCell(*real) : TableCell();
}

}  // namespace startrail
