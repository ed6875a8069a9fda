#include "agent/runtime/throw_watch.h"

#include <algorithm>
#include <string>

#include "classfile/names.h"

namespace startrail {

void ThrowWatch::OnThrow(Jni jni, ThreadState& thread, jobject exception) {
  if (!session_.spec().window.HasEdge(WindowEdge::Kind::kThrow) ||
      session_.recorder().window_has_closed()) {
    return;
  }
  const EdgeSet edges = EdgesOf(jni, exception);
  if (edges != 0 && IsNew(jni, exception)) session_.recorder().SignalWindow(edges, thread.log);
}

EdgeSet ThrowWatch::EdgesOf(Jni jni, jobject exception) const {
  const LocalFrame frame(jni);
  const Window& window = session_.spec().window;
  EdgeSet edges = 0;
  for (jclass type = jni.ClassOf(exception); type != nullptr; type = jni.Superclass(type)) {
    const std::string name = JavaNameOfDescriptor(OrEmpty(session_.jvmti().ClassSignature(type)));
    const auto counts = [&](const std::optional<WindowEdge>& edge) {
      return edge && edge->kind == WindowEdge::Kind::kThrow && edge->methods.MayMatchClass(name);
    };
    edges |= (counts(window.start) ? kStartEdge : 0) | (counts(window.stop) ? kStopEdge : 0);
  }
  return edges;
}

bool ThrowWatch::IsNew(Jni jni, jobject exception) {
  const std::lock_guard lock(mutex_);
  const auto is_same = [&](jweak seen) { return seen != nullptr && jni.IsSame(seen, exception); };
  if (std::ranges::any_of(recent_, is_same)) return false;
  jweak& oldest = recent_[count_++ % recent_.size()];
  if (oldest != nullptr) jni.DeleteWeak(oldest);
  oldest = jni.NewWeak(exception);
  return true;
}

}  // namespace startrail
