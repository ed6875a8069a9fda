// A report's result: named columns of typed cells, which every output format can write.
//
//   TableBuilder<Row> table("Methods by calls", rows);
//   table.Count("calls", [](const Row& row) { return row.calls; });
//   return table.Build();
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tools/analyses/costs.h"
#include "tools/analyses/source_places.h"
#include "tools/analyzer/pipeline/space_profile.h"

namespace startrail {

// Text is unescaped.
using TableCell = std::variant<std::monostate, int64_t, double, std::string>;

struct TableColumn {
  enum Kind : uint8_t { kCount, kChange, kNanos, kShare, kGrowth, kReal, kText };
  // People get a method in one readable column, and programs get its parts.
  enum Audience : uint8_t { kEveryone, kPeople, kPrograms };

  std::string name;
  Kind kind = kText;
  Audience audience = kEveryone;
  std::vector<TableCell> cells = {};
};

struct Table {
  std::string title;
  size_t rows = 0;
  std::vector<TableColumn> columns = {};
};

inline TableCell CellOf(uint64_t count) { return static_cast<int64_t>(count); }
inline TableCell CellOf(Ratio ratio) { return ratio ? TableCell(*ratio) : TableCell(); }

template <typename Row>
class TableBuilder {
 public:
  template <typename T>
  using Get = std::function<T(const Row&)>;
  using enum TableColumn::Kind;
  using enum TableColumn::Audience;

  TableBuilder(std::string title, std::vector<Row> rows)
      : rows_(std::move(rows)), table_{std::move(title), rows_.size()} {}

  // `cell` is called once for each row, in order.
  void Add(TableColumn column, const Get<TableCell>& cell) {
    column.cells.reserve(rows_.size());
    for (const Row& row : rows_) column.cells.push_back(cell(row));
    table_.columns.push_back(std::move(column));
  }

  void Count(const std::string& name, const Get<uint64_t>& count) {
    Add({name, name.ends_with("nanos") ? kNanos : kCount},
        [&](const Row& row) { return CellOf(count(row)); });
  }

  void Share(const std::string& name, const Get<Ratio>& share) {
    Add({name, kShare}, [&](const Row& row) { return CellOf(share(row)); });
  }

  // The row's share of the whole, and that of all rows so far.
  void Shares(const Get<uint64_t>& part, uint64_t whole) {
    Share("share", [&](const Row& row) { return Divide(part(row), whole); });
    uint64_t sum = 0;
    Share("cumulative", [&](const Row& row) { return Divide(sum += part(row), whole); });
  }

  void Text(const std::string& name, const Get<std::string>& text,
            TableColumn::Audience audience = kEveryone) {
    Add({name, kText, audience}, [&](const Row& row) {
      std::string cell = text(row);
      return cell.empty() ? TableCell() : TableCell(std::move(cell));
    });
  }

  void Name(LabelKind kind, const Get<Label>& label, const std::string& prefix = "") {
    const Get<std::string> name = [&](const Row& row) { return label(row).name; };
    if (kind != LabelKind::kMethod) {
      return Text(prefix + (kind == LabelKind::kClass ? "class" : "package"), name);
    }
    Text(prefix + "method", name, kPeople);
    Parts(label, prefix);
  }

  void Place(const Get<SourcePlace>& place) {
    const Get<std::string> site = [&](const Row& row) {
      const SourcePlace at = place(row);
      if (at.method.name.empty()) return std::string();
      return at.method.name + " @" + std::to_string(at.offset) + (at.line == 0 ? "" : " ") +
             at.FileAndLine();
    };
    Text("site", site, kPeople);
    Parts([&](const Row& row) { return place(row).method; }, "");
    Add({"offset", kCount, kPrograms}, [&](const Row& row) {
      const SourcePlace at = place(row);
      return at.method.name.empty() ? TableCell() : CellOf(at.offset);
    });
    FileAndLine(place);
  }

  void FileAndLine(const Get<SourcePlace>& place) {
    const Get<std::string> file = [&](const Row& row) { return place(row).path; };
    Text("file", file, kPrograms);
    Add({"line", kCount, kPrograms}, [&](const Row& row) {
      const uint64_t line = place(row).line;
      return line == 0 ? TableCell() : CellOf(line);
    });
  }

  Table Build() { return std::move(table_); }

 private:
  void Parts(const Get<Label>& label, const std::string& prefix) {
    for (const auto& [name, member] :
         {std::pair("class", &Label::class_name), std::pair("method", &Label::method),
          std::pair("descriptor", &Label::descriptor)}) {
      const Get<std::string> part = [&, of = member](const Row& row) { return label(row).*of; };
      Text(prefix + name, part, kPrograms);
    }
  }

  std::vector<Row> rows_;
  Table table_;
};

// The name of a column that holds this measure.
inline std::string ColumnOf(const Measure& measure) {
  return std::string(measure == kByTime ? "nanos" : measure.unit);
}

}  // namespace startrail
