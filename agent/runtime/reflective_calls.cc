// Records the calls of opaque methods, and the clones, that Method.invoke makes in native code.
#include "agent/core/allocation_sites.h"
#include "agent/runtime/native_methods.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// It comes after the call, as only the outcome tells whether the arguments were accepted.
void Record(Jni jni, jobject method, jobject receiver, jobject result) {
  Session& session = probe_parts->session;
  const PendingException failure(jni);
  ThreadState& thread = session.threads().Current();
  if (!thread.recording() || thread.window.IsMuted(jni)) return;
  const bool threw = failure.get() != nullptr;
  if (threw && !CalleeThrew(session.jvmti(), jni, failure)) return;
  const LocalFrame frame(jni);
  const IndirectCallee callee = probe_parts->callees.OfMethod(jni, method);
  if (callee.needs != kNoTrait &&
      (probe_parts->facts.TraitsOf(jni, jni.ClassOf(receiver)) & callee.needs) == 0)
    return;
  if (const auto foreign =
          probe_parts->frames.Find(callee.opaque == nullptr ? 0 : callee.opaque->first_token)) {
    probe_parts->frames.Enter(jni, thread, *foreign, receiver);
    probe_parts->frames.Exit(jni, thread, *foreign, threw);
  }
  if (callee.needs == kInheritsClone && !threw && probe_parts->allocations != nullptr) {
    probe_parts->allocations->RecordObject(jni, thread, result,
                                           session.classes().IdOfInstance(jni, result),
                                           session.sites().At(jni, 1));
  }
}

template <int kAccessor>
void WrapMethodAccessor(NativeWrappers& wrappers, std::string_view signature) {
  if (!probe_parts->session.spec().scope.CoversMethod(JavaNameOfDescriptor(signature), "invoke"))
    return;
  using Invoke = jobject(Jni, jclass, jobject, jobject, jobjectArray);
  static Invoke* original = nullptr;
  Invoke* wrapper = [](Jni jni, jclass self, jobject method, jobject receiver,
                       jobjectArray arguments) {
    jobject result = original(jni, self, method, receiver, arguments);
    probe_parts->session.Contained([&] { Record(jni, method, receiver, result); });
    return result;
  };
  wrappers.Wrap(signature, "invoke0", kReflectiveInvocation, wrapper, &original);
}

}  // namespace

void WatchReflectiveCalls(NativeWrappers& wrappers) {
  WrapMethodAccessor<0>(wrappers, "Ljdk/internal/reflect/NativeMethodAccessorImpl;");
  WrapMethodAccessor<1>(wrappers,
                        "Ljdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor;");
}

}  // namespace startrail
