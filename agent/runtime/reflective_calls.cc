#include "agent/runtime/reflective_calls.h"

#include "agent/core/allocation_sites.h"
#include "agent/runtime/reflection.h"

namespace startrail {
namespace {

const ReflectiveCallParts* parts = nullptr;

// It comes after the call, as only the outcome tells whether the arguments were accepted.
void Record(Jni jni, jobject method, jobject receiver, jobject result) {
  Session& session = parts->session;
  const PendingException failure(jni);
  ThreadState& thread = session.threads().Current();
  if (!thread.recording() || session.threads().ProbesAreOff(jni, thread)) return;
  const bool threw = failure.get() != nullptr;
  if (threw && !CalleeThrew(session.jvmti(), jni, failure)) return;
  const LocalFrame frame(jni);
  const IndirectCallee callee = parts->callees.OfMethod(jni, method);
  if (callee.needs != kNoTrait &&
      (parts->facts.TraitsOf(jni, jni.ClassOf(receiver)) & callee.needs) == 0)
    return;
  if (const auto foreign =
          parts->frames.Find(callee.opaque == nullptr ? 0 : callee.opaque->first_token)) {
    parts->frames.Enter(jni, thread, *foreign, receiver);
    parts->frames.Exit(thread, *foreign, threw);
  }
  if (callee.needs == kInheritsClone && !threw && parts->allocations != nullptr) {
    parts->allocations->RecordObject(jni, thread, result,
                                     session.classes().IdOfInstance(jni, result),
                                     session.sites().At(jni, 1));
  }
}

template <int kAccessor>
void WrapMethodAccessor(NativeWrappers& wrappers, std::string_view signature,
                        std::string_view name) {
  if (!parts->session.spec().scope.CoversMethod(name, "invoke")) return;
  using Invoke = jobject(Jni, jclass, jobject, jobject, jobjectArray);
  static Invoke* original = nullptr;
  Invoke* wrapper = [](Jni jni, jclass self, jobject method, jobject receiver,
                       jobjectArray arguments) {
    jobject result = original(jni, self, method, receiver, arguments);
    parts->session.Contained([&] { Record(jni, method, receiver, result); });
    return result;
  };
  wrappers.Wrap(signature, "invoke0", kReflectiveInvocation, wrapper, &original);
}

}  // namespace

void WatchReflectiveCalls(const ReflectiveCallParts& given, NativeWrappers& wrappers) {
  parts = new ReflectiveCallParts(given);
  WrapMethodAccessor<0>(wrappers, "Ljdk/internal/reflect/NativeMethodAccessorImpl;",
                        "jdk.internal.reflect.NativeMethodAccessorImpl");
  WrapMethodAccessor<1>(wrappers,
                        "Ljdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor;",
                        "jdk.internal.reflect.DirectMethodHandleAccessor$NativeAccessor");
}

}  // namespace startrail
