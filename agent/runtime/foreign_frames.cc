#include "agent/runtime/foreign_frames.h"

#include <utility>
#include <vector>

#include "agent/instrument/implied_paths.h"
#include "agent/instrument/opaque_callee.h"
#include "agent/runtime/native_methods.h"
#include "classfile/names.h"
#include "proto/flow/words.h"

namespace startrail {

ForeignMethod ForeignFrames::Describe(MethodId id, const MemberRef& member) {
  const Spec& spec = session_.spec();
  const std::string class_name = JavaName(member.owner);
  const std::string name = ToUtf8(member.name);
  ForeignMethod method{.id = id,
                       .watched = spec.WindowWatches(class_name, name),
                       .dumps_heap = spec.heap_dump_methods.Matches(class_name, name)};
  method.slow = method.watched != 0 || method.dumps_heap || selection_.DetailsCalls();
  if (method.watched == 0 && !method.dumps_heap &&
      !(selection_.calls && spec.scope.CoversMethod(class_name, name))) {
    return method;
  }
  std::vector<FlowNode> nodes = NodesWithoutCode();
  if (selection_.implies_paths) nodes[kEntryNode].selector = method.selector = SelectorOf(member);
  method.first_token = session_.classes().ReserveTokens(id, nodes.size());
  if (method.first_token == 0) {
    session_.Untraced(ClassId::kNone, id, "too-large", "the trace has used all of its tokens");
    return method;
  }
  const std::lock_guard lock(mutex_);
  // The token may have been that of a method that is retired.
  if (ForeignMethod& known = by_token_[method.first_token]; known.id != id) {
    first_tokens_.erase(std::exchange(known, method).id);
    first_tokens_[id] = method.first_token;
    session_.recorder().Emit(RecordId::kFlowTable,
                             {id, method.first_token, EncodeFlowNodes(nodes)});
  }
  return method;
}

std::optional<ForeignMethod> ForeignFrames::Find(Token first_token) {
  const std::lock_guard lock(mutex_);
  const auto found = by_token_.find(first_token);
  if (found == by_token_.end()) return std::nullopt;
  return found->second;
}

Token ForeignFrames::FirstTokenOf(MethodId id) {
  const std::lock_guard lock(mutex_);
  const auto found = first_tokens_.find(id);
  return found == first_tokens_.end() ? 0 : found->second;
}

void ForeignFrames::Enter(Jni jni, ThreadState& thread, const ForeignMethod& method,
                          jobject receiver) {
  ProbePause& pause = probe_parts->pause;
  if (method.watched != 0) pause.BeforeWatchedCall(jni, method.watched);
  const bool logs = pause.Admits(jni, thread, method.first_token + kEntryNode);
  const ClassId receiver_class = logs && (selection_.entry_receivers || selection_.entry_objects)
                                     ? session_.classes().IdOfInstance(jni, receiver)
                                     : ClassId::kNone;
  if (logs && selection_.clock) thread.log->Emit(RecordId::kClock, {session_.recorder().Now()});
  if (logs) probe_parts->untraced_callers.BeforeEntry(jni, thread, method.id, method.selector);
  if (logs && selection_.entry_receivers) {
    thread.log->Inject(method.first_token + kEntryWithReceiverNode);
    thread.log->Inject(OperandWord(receiver_class));
  } else if (logs) {
    thread.log->Inject(method.first_token + kEntryNode);
  }
  if (method.watched != 0) pause.AfterWatchedEdge(thread);
  if (logs && selection_.entry_objects) {
    thread.log->Emit(RecordId::kMethodEntry2,
                     {method.id, session_.object_ids().Of(receiver), receiver_class});
  }
  if (method.dumps_heap && session_.on_dump_method) session_.on_dump_method(jni, method.id);
}

void ForeignFrames::Exit(Jni jni, ThreadState& thread, const ForeignMethod& method,
                         bool by_exception) {
  const uint32_t word = by_exception ? MakeWord(WordKind::kUnwound, method.first_token + kEmptyNode)
                                     : method.first_token + kReturnNode;
  if (!probe_parts->pause.Admits(jni, thread, word)) return;
  if (selection_.clock) thread.log->Emit(RecordId::kClock, {session_.recorder().Now()});
  thread.log->Inject(word);
  if (method.watched != 0) probe_parts->pause.AfterWatchedEdge(thread);
}

}  // namespace startrail
