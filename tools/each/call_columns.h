// The columns of `report each`, which Python and the viewer have too.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tools/each/call_table.h"

namespace startrail {

// They follow class, method and descriptor.
inline constexpr std::array kCallColumns = {
    "runs",          "bytecodes",        "calls",         "objects",           "bytes",
    "min_bytecodes", "median_bytecodes", "max_bytecodes", "loading_bytecodes", "thrown"};

// Nothing for what the trace does not have.
inline std::array<std::optional<uint64_t>, kCallColumns.size()> FiguresOf(const CallRow& row,
                                                                          const CallTable& table) {
  const auto when = [](bool known, uint64_t figure) {
    return known ? std::optional(figure) : std::nullopt;
  };
  const bool code = table.has_bytecodes;
  return {row.runs,
          when(code, row.total.bytecodes),
          row.total.calls,
          when(table.has_objects, row.total.objects),
          when(table.has_objects, row.total.bytes),
          when(code, row.least()),
          when(code, row.median()),
          when(code, row.most()),
          when(code, row.loading_bytecodes),
          row.thrown};
}

}  // namespace startrail
