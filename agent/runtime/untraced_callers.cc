#include "agent/runtime/untraced_callers.h"

#include <algorithm>
#include <vector>

#include "agent/runtime/native_methods.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

// As in StartrailProbes.java.
constexpr size_t kFilterBytes = size_t{1} << 22;
std::array<std::atomic<bool>, kFilterBytes> filtered;

// More than the probes' own, and those of a method that the JVM runs in the middle of a path.
constexpr int kMostFramesAbove = 12;

}  // namespace

const void* UntracedCallers::filter() { return filtered.data(); }

void UntracedCallers::AddUntraced(Jni jni, MethodId id, const UntracedMethod& method) {
  {
    const std::lock_guard lock(mutex_);
    untraced_.insert(id);
    bool has_new = !own_[method.selector].exchange(true);
    for (const Selector callee : method.callees) has_new |= !callees_[callee].exchange(true);
    if (has_new) session_.classes().ForEachCode([&](const LoadedCode& code) { AddTraced(code); });
  }
  on_needed(jni);
}

void UntracedCallers::AddTraced(const LoadedCode& code) const {
  for (size_t i = 0; i < code.nodes.size(); ++i) {
    const NodeTraits& node = code.nodes[i];
    if (MayAwaitUntraced(node) || (node.enters && callees_[code.nodes[kEntryNode].selector]))
      filtered[(code.first_token + i) % kFilterBytes] = true;
  }
}

void UntracedCallers::BeforeWord(Jni jni, ThreadState& thread, uint32_t word) {
  const Token token = TokenOf(word);
  if (!filtered[token % kFilterBytes] || !thread.recording()) return;
  const auto [method, code] = session_.classes().CodeWithToken(token);
  if (code == nullptr) return;
  const NodeTraits node = code->TraitsOf(token);
  // The path to a call has had its own word.
  if (word == token || !node.calls) {
    if (node.enters) BeforeEntry(jni, thread, method, code->nodes[kEntryNode].selector);
  } else if (MayAwaitUntraced(node)) {
    if (const std::optional<int> depth = DepthOf(jni, method))
      NameCall(jni, thread, *depth, token - code->first_token);
  }
}

void UntracedCallers::BeforeEntry(Jni jni, ThreadState& thread, MethodId method,
                                  Selector selector) {
  if (!callees_[selector] || !thread.recording()) return;
  const std::optional<int> depth = DepthOf(jni, method);
  if (depth && IsUntraced(session_.sites().At(jni, *depth + 1).method))
    NameCall(jni, thread, *depth + 1, /*node=*/0);
}

bool UntracedCallers::IsUntraced(MethodId method) {
  const std::lock_guard lock(mutex_);
  return untraced_.contains(method);
}

std::optional<int> UntracedCallers::DepthOf(Jni jni, MethodId method) {
  const LocalFrame frame(jni, 2 * kMostFramesAbove);
  Sites& sites = session_.sites();
  for (int depth = 0; depth < kMostFramesAbove; ++depth) {
    // Asking for its method would put the probes' class in the trace.
    if (!jni.IsSame(sites.ClassAt(jni, depth), probe_parts->probes_class) &&
        sites.At(jni, depth).method == method) {
      return depth;
    }
  }
  return std::nullopt;
}

void UntracedCallers::NameCall(Jni jni, ThreadState& thread, int depth, uint16_t node) {
  const std::vector<jvmtiFrameInfo> stack = OrEmpty(session_.jvmti().Stack(nullptr));
  for (auto frame = stack.begin() + std::min<size_t>(depth, stack.size()); frame != stack.end();
       ++frame) {
    const KnownMethod method = session_.classes().MethodOf(jni, frame->method);
    const bool has_probes = method.code != nullptr && method.code->first_token != 0;
    const Token first_token =
        has_probes ? method.code->first_token : probe_parts->frames.FirstTokenOf(method.id);
    if (first_token == 0) continue;
    const Position* const call = has_probes ? method.code->Find(frame->location) : nullptr;
    if (node == 0 && call != nullptr) node = call->call_node;
    const size_t frames =
        std::ranges::count(frame, stack.end(), frame->method, &jvmtiFrameInfo::method);
    thread.log->Inject(InUntracedCallWord(first_token));
    return thread.log->Inject(FramePlaceOperand(node, frames));
  }
}

}  // namespace startrail
