#include "proto/flow_decoder.h"

#include <algorithm>

namespace startrail {

bool FlowDecoder::State::IsIn(const FlowTables& tables) const {
  return (awaiting_operands == 0 || tables.Find(awaiting_operands) != nullptr) &&
         std::ranges::all_of(stack, [&](const Frame& frame) {
           const Path* path = tables.Find(frame.last);
           return path != nullptr && path->method == frame.method;
         });
}

FlowDecoder::State FlowDecoder::State::ReducedToCalls(const FlowTables& tables) const {
  State reduced;
  for (const Frame& frame : stack) {
    reduced.stack.push_back({frame.method, tables[frame.last].entry_token(), false});
  }
  if (awaiting_operands != 0 && tables[awaiting_operands].has_entry_receiver()) {
    const Token entry = tables[awaiting_operands].entry_token();
    if (tables[entry].has_entry_receiver()) reduced.awaiting_operands = entry;
  }
  return reduced;
}

}  // namespace startrail
