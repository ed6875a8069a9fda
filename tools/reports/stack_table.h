// The frames of some threads, as `stack` prints them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "tools/analyses/source_places.h"
#include "tools/analyzer/model/values.h"
#include "tools/sources/source_lines.h"
#include "tools/table/table.h"
#include "tools/walk/stacks.h"

namespace startrail {

inline TableCell CellOfText(std::string text) {
  return text.empty() ? TableCell() : TableCell(std::move(text));
}

// Without a line if the offset is not known.
inline SourcePlace SourceOf(const Program& program, MethodId method,
                            std::optional<uint16_t> offset) {
  SourcePlace place = PlaceOf(program, {method, offset.value_or(0)});
  if (!offset) place.line = 0;
  return place;
}

inline Table TableOfStacks(const Stacks& stacks, const Program& program, SourceLines& sources) {
  using enum TableColumn::Audience;
  constexpr auto kText = TableColumn::kText;
  const bool has_values = std::ranges::any_of(stacks, [](const auto& stack) {
    return std::ranges::any_of(stack.second,
                               [](auto& frame) { return frame.arguments.has_value(); });
  });
  Table table{.columns = {{"class", kText, kPrograms},
                          {"method", kText, kPrograms},
                          {"descriptor", kText, kPrograms},
                          {"line", kText, kPrograms},
                          {"line", kText, kPeople},
                          {"place", kText, kPrograms},
                          {"call", kText, kPeople},
                          {"values", kText, has_values ? kEveryone : kPrograms},
                          {"thread"}},
              .title = "Frames, innermost first"};
  if (!sources.empty()) table.columns.push_back({"source"});
  for (const auto& [thread, frames] : stacks) {
    for (const PlacedFrame& frame : frames) {
      const MethodInfo& method = program.Method(frame.method);
      const SourcePlace at = SourceOf(program, frame.method, frame.offset);
      TableRow& row = table.rows.emplace_back(TableRow{
          program.ClassOf(frame.method).name, method.name, method.descriptor,
          at.line == 0 ? TableCell() : CellOf(uint64_t{at.line}), CellOfText(at.FileAndLine()),
          CellOfText(frame.place), frame.place.empty() ? at.method.name : frame.place,
          CellOfText(ValuesAsText(program, frame.arguments.value_or(""))),
          program.Thread(thread).name});
      if (!sources.empty()) row.push_back(CellOfText(sources.Text(at.path, at.line)));
    }
  }
  return table;
}

}  // namespace startrail
