// A report's result: named columns of typed cells, which every output format can write.
//
//   SheetBuilder<Row> sheet("Methods by calls", rows);
//   sheet.Count("calls", [](const Row& row) { return row.calls; });
//   return sheet.Build();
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
using SheetCell = std::variant<std::monostate, int64_t, double, std::string>;

struct SheetColumn {
  enum Kind : uint8_t { kCount, kChange, kNanos, kShare, kGrowth, kReal, kText };
  // People get a method in one readable column, and programs get its parts.
  enum Audience : uint8_t { kEveryone, kPeople, kPrograms };

  std::string name;
  Kind kind = kText;
  Audience audience = kEveryone;
  std::vector<SheetCell> cells = {};
};

struct Sheet {
  std::string title;
  size_t rows = 0;
  std::vector<SheetColumn> columns = {};
};

inline SheetCell CellOf(uint64_t count) { return static_cast<int64_t>(count); }
inline SheetCell CellOf(Ratio ratio) { return ratio ? SheetCell(*ratio) : SheetCell(); }

template <typename Row>
class SheetBuilder {
 public:
  template <typename T>
  using Get = std::function<T(const Row&)>;
  using enum SheetColumn::Kind;
  using enum SheetColumn::Audience;

  SheetBuilder(std::string title, std::vector<Row> rows)
      : rows_(std::move(rows)), sheet_{std::move(title), rows_.size()} {}

  // `cell` is called once for each row, in order.
  void Add(SheetColumn column, const Get<SheetCell>& cell) {
    column.cells.reserve(rows_.size());
    for (const Row& row : rows_) column.cells.push_back(cell(row));
    sheet_.columns.push_back(std::move(column));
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
            SheetColumn::Audience audience = kEveryone) {
    Add({name, kText, audience}, [&](const Row& row) {
      std::string cell = text(row);
      return cell.empty() ? SheetCell() : SheetCell(std::move(cell));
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
      return at.method.name.empty() ? SheetCell() : CellOf(at.offset);
    });
    FileAndLine(place);
  }

  void FileAndLine(const Get<SourcePlace>& place) {
    const Get<std::string> file = [&](const Row& row) { return place(row).path; };
    Text("file", file, kPrograms);
    Add({"line", kCount, kPrograms}, [&](const Row& row) {
      const uint64_t line = place(row).line;
      return line == 0 ? SheetCell() : CellOf(line);
    });
  }

  Sheet Build() { return std::move(sheet_); }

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
  Sheet sheet_;
};

// The name of a column that holds this measure.
inline std::string ColumnOf(const Measure& measure) {
  return std::string(measure == kByTime ? "nanos" : measure.unit);
}

}  // namespace startrail
