// A program that asks for collections may allocate nothing between them, so System.gc itself
// records the frees that a concurrent collector has left.
#include "agent/runtime/native_methods.h"

namespace startrail {
namespace {

void (*collect)(Jni, jobject) = nullptr;

void JNICALL Collect(Jni jni, jobject runtime) {
  collect(jni, runtime);
  const PendingException failure(jni);
  probe_parts->session.Contained([&] { probe_parts->session.watched_objects().Sweep(jni); });
}

}  // namespace

void CatchUpAfterRequestedCollections(NativeWrappers& wrappers) {
  wrappers.Wrap("Ljava/lang/Runtime;", "gc", "()V", &Collect, &collect);
}

}  // namespace startrail
