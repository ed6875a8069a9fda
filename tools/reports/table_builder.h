// Makes a report's table, a column at a time.
//
//   TableBuilder<Row> table("Methods by calls", rows);
//   table.Count("calls", [](const Row& row) { return row.calls; });
//   return table.Build();
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/units.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/source_places.h"
#include "tools/analyzer/pipeline/space_profile.h"
#include "tools/table/table.h"

namespace startrail {

template <typename Row>
class TableBuilder {
 public:
  template <typename T>
  using Get = std::function<T(const Row&)>;
  using enum TableColumn::Kind;
  using enum TableColumn::Audience;

  TableBuilder(std::string title, std::vector<Row> rows)
      : rows_(std::move(rows)), table_{{}, std::vector<TableRow>(rows_.size()), std::move(title)} {}

  // `cell` is called once for each row, in order.
  void Add(TableColumn column, const Get<TableCell>& cell) {
    for (size_t i = 0; i < rows_.size(); ++i) table_.rows[i].push_back(cell(rows_[i]));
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
    ReadableSite(place);
    SiteParts(place, "");
  }

  void ReadableSite(const Get<SourcePlace>& place) {
    const Get<std::string> site = [&](const Row& row) {
      const SourcePlace at = place(row);
      if (at.method.name.empty()) return std::string();
      return at.method.name + " @" + std::to_string(at.offset) + (at.line == 0 ? "" : " ") +
             at.FileAndLine();
    };
    Text("site", site, kPeople);
  }

  void SiteParts(const Get<SourcePlace>& place, const std::string& prefix) {
    SiteWithoutLine(place, prefix);
    FileAndLine(place, prefix);
  }

  void SiteWithoutLine(const Get<SourcePlace>& place, const std::string& prefix) {
    Parts([&](const Row& row) { return place(row).method; }, prefix);
    Add({prefix + "offset", kCount, kPrograms}, [&](const Row& row) {
      const SourcePlace at = place(row);
      return at.method.name.empty() ? TableCell() : CellOf(at.offset);
    });
  }

  void FileAndLine(const Get<SourcePlace>& place, const std::string& prefix = "") {
    const Get<std::string> file = [&](const Row& row) { return place(row).path; };
    Text(prefix + "file", file, kPrograms);
    Add({prefix + "line", kCount, kPrograms}, [&](const Row& row) {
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

// 1,234 or 1.23 ms
inline std::string ReadableAmount(const Measure& measure, uint64_t amount) {
  return measure == kByTime ? ReadableDuration(amount) : WithSeparators(amount);
}

// 1,234 bytecodes or 1.23 ms
inline std::string AmountWithUnit(const Measure& measure, uint64_t amount) {
  std::string number = ReadableAmount(measure, amount);
  if (measure == kByTime) return number;
  return number + " " + std::string(measure.unit.substr(0, measure.unit.size() - (amount == 1)));
}

}  // namespace startrail
