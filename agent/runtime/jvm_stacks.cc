#include "agent/runtime/jvm_stacks.h"

#include <algorithm>
#include <optional>

#include "agent/instrument/path_plan.h"
#include "agent/instrument/selection.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

// Empty if the flow would not have the frame's entry yet, or would have its exit. `own_word` is the
// one that the frame is about to log, or 0.
std::optional<Frame> FrameAt(MethodId method, const LoadedCode& code, jlocation location,
                             uint32_t own_word) {
  if (code.entered_at && location < *code.entered_at) return std::nullopt;
  const auto at_node = [&](Token node) {
    return Frame{method, code.first_token + (node != 0 ? node : kEmptyNode)};
  };
  if (own_word != 0) {
    const Token token = TokenOf(own_word);
    const NodeTraits path = code.TraitsOf(token);
    // An exception has come out of this call.
    if (token != own_word && path.calls) return Frame{method, token};
    return path.enters ? std::nullopt : std::optional(at_node(0));
  }
  if (const Position* const position = code.Find(location)) {
    if (position->returns) return std::nullopt;
    return position->token != 0 ? Frame{method, position->token, /*reached=*/true}
                                : at_node(position->call_node);
  }
  // It is in a probe, or waits for a lock, most likely just after a call or a monitorenter.
  Token call = 0;
  for (const Position& position : code.positions) {
    if (position.loaded_offset < location && position.call_node != 0) call = position.call_node;
  }
  if (code.entered_at) return at_node(code.TraitsOf(code.first_token + call).calls ? call : 0);
  return call != 0 ? std::optional(at_node(call)) : std::nullopt;
}

// The call that a probe at this location leads to; or else that location.
jlocation CallFrom(const LoadedCode& code, jlocation location) {
  const auto next =
      std::ranges::lower_bound(code.positions, location, {}, &Position::loaded_offset);
  return next != code.positions.end() && next->call_node != 0 ? next->loaded_offset : location;
}

}  // namespace

std::vector<Frame> JvmStacks::OfCurrentThread(Jni jni, uint32_t next_word) {
  std::vector<Frame> stack = Translate(jni, OrEmpty(session_.jvmti().Stack(nullptr)), next_word);
  // The caller of an opaque method logs its return, when the JVM has no frame for it any more.
  const std::optional<ForeignMethod> callee = frames_.Find(next_word - kReturnNode);
  if (callee && (stack.empty() || stack.back().method != callee->id))
    stack.push_back({callee->id, callee->first_token + kEntryNode});
  return stack;
}

std::vector<Checkpoint> JvmStacks::OfAllThreads(Jni jni) {
  const LocalFrame frame(jni, 1 << 15);
  Threads& threads = session_.threads();
  std::vector<Checkpoint> stacks;
  for (jthread thread : OrEmpty(session_.jvmti().AllThreads())) {
    std::vector<Frame> stack = Translate(jni, OrEmpty(session_.jvmti().Stack(thread)), 0);
    if (!stack.empty() && threads.Covers(thread))
      stacks.push_back({threads.IdOf(thread), {std::move(stack)}});
  }
  return stacks;
}

std::vector<Frame> JvmStacks::Translate(Jni jni, std::span<const jvmtiFrameInfo> frames,
                                        uint32_t next_word) {
  std::vector<Frame> stack;
  if (!ProbeSelection::Of(session_.spec()).calls) return stack;
  // Only the topmost frame with a table can be about to log a word.
  uint32_t word = next_word;
  for (const jvmtiFrameInfo& frame : frames) {
    const KnownMethod method = session_.classes().MethodOf(jni, frame.method);
    if (const Token first = frames_.FirstTokenOf(method.id); first != 0) {
      if (word != first + kEntryNode) stack.push_back({method.id, first + kEntryNode});
    } else if (method.code != nullptr && method.code->first_token != 0) {
      const uint32_t own_word = method.code->Has(TokenOf(word)) ? word : 0;
      // The caller of an opaque method logs that one's entry, between its own path and the call.
      const bool enters_opaque = word != 0 && own_word == 0 && frames_.Find(word - kEntryNode);
      const jlocation location =
          enters_opaque ? CallFrom(*method.code, frame.location) : frame.location;
      if (const auto known = FrameAt(method.id, *method.code, location, own_word))
        stack.push_back(*known);
    } else {
      continue;
    }
    word = 0;
  }
  std::ranges::reverse(stack);
  return stack;
}

}  // namespace startrail
