#include "agent/runtime/requested_collections.h"

namespace startrail {
namespace {

Session* collections_session = nullptr;
void (*collect)(Jni, jobject) = nullptr;

void JNICALL Collect(Jni jni, jobject runtime) {
  collect(jni, runtime);
  const PendingException failure(jni);
  collections_session->Contained([&] { collections_session->watched_objects().Sweep(jni); });
}

}  // namespace

void CatchUpAfterRequestedCollections(Session& current, NativeWrappers& wrappers) {
  collections_session = &current;
  wrappers.Wrap("Ljava/lang/Runtime;", "gc", "()V", &Collect, &collect);
}

}  // namespace startrail
