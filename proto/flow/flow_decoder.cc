#include "proto/flow_decoder.h"

#include <algorithm>
#include <utility>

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

void FlowDecoder::Restore(State state) {
  state_ = std::move(state);
  for (Frame& frame : state_.stack)
    frame.implied = frame.reached ? 0 : (*tables_)[frame.last].implied_token();
}

size_t FlowDecoder::PathsToCallOf(Selector callee) const {
  // Each call of an untraced method's own comes here, however deep the stack is.
  constexpr size_t kMostPaths = 64;
  size_t depth = state_.stack.size();
  Token next = callee == 0 ? 0 : state_.stack.back().implied;
  Token call = state_.stack.back().last;
  for (size_t paths = 1; next != 0 && paths <= kMostPaths; ++paths) {
    // In doubt the thread stays where it is, as a path that is counted cannot be taken back.
    if (tables_->HasUntracedCall((*tables_)[call].selector, callee)) break;
    const Path& path = (*tables_)[next];
    if (path.operands != Operands::kNone) break;  // they would have come first
    if (path.calls() && path.selector == callee) return paths;
    if (!path.returns()) {
      call = next;
      next = path.implied_token();
    } else {
      next = --depth == 0 ? 0 : ImpliedAfter(path.method_selector, state_.stack[depth - 1]);
    }
  }
  return 0;
}

}  // namespace startrail
