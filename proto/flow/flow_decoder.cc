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
  // Each method that the JVM runs on the way to a callee comes here, however deep the stack is.
  constexpr size_t kMostPaths = 64;
  size_t depth = state_.stack.size();
  Token next = callee == 0 ? 0 : state_.stack.back().implied;
  for (size_t paths = 1; next != 0 && paths <= kMostPaths; ++paths) {
    const Path& path = (*tables_)[next];
    if (path.operands != Operands::kNone) break;  // they would have come first
    if (path.calls() && path.selector == callee) return paths;
    if (!path.returns()) {
      next = path.implied_token();
      continue;
    }
    if (--depth == 0) break;
    const Frame& below = state_.stack[depth - 1];
    next = below.reached ? (*tables_)[below.last].implied_token()
                         : ImpliedAfter(path.method_selector, below);
    // The JVM has run that frame on the way to the callee.
    if (next == 0 && ImpliedAfter(callee, below) != 0) return paths;
  }
  return 0;
}

bool FlowDecoder::IsInUntracedCall(const Path& entry, uint32_t operand) const {
  const auto [node, frames] = FramePlaceOf(operand);
  const Frame& top = state_.stack.back();
  return top.method == entry.method && (node == 0 || top.last == entry.first_token + node) &&
         (frames == 0 || FramesOf(top.method) <= frames);
}

size_t FlowDecoder::FramesOf(MethodId method) const {
  return std::ranges::count(state_.stack, method, &Frame::method);
}

size_t FlowDecoder::DepthOf(MethodId method, size_t frames) const {
  const size_t count = FramesOf(method);
  if (frames == count + 1) return 0;
  size_t above = frames == 0 || frames > count ? 0 : count - frames;
  size_t depth = state_.stack.size();
  while (depth > 0 && (state_.stack[depth - 1].method != method || above-- > 0)) --depth;
  return depth;
}

}  // namespace startrail
