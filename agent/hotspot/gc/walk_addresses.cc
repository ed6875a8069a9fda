#include "agent/hotspot/gc/walk_addresses.h"

#include "agent/hotspot/vm/boot_class.h"

namespace startrail {
namespace {

// Every JVM has initialised it. A walk reports a superclass only if it is not Object.
constinit const BootClass kTrialClass("java/lang/Error");

struct Trial {
  jclass subclass;
  jclass superclass;
  bool passed = false;
};

// A local reference points to a slot that holds the address.
uint64_t AddressOf(jobject local) { return *reinterpret_cast<const uintptr_t*>(local); }

jint JNICALL Compare(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* /*info*/,
                     jlong /*class_tag*/, jlong /*referrer_class_tag*/, jlong /*size*/, jlong* tag,
                     jlong* referrer_tag, jint /*length*/, void* data) {
  if (kind != JVMTI_HEAP_REFERENCE_SUPERCLASS) return 0;
  Trial& trial = *static_cast<Trial*>(data);
  trial.passed = WalkedAddress(tag) == AddressOf(trial.superclass) &&
                 ReferrerAddress(tag, referrer_tag) == AddressOf(trial.subclass);
  return JVMTI_VISIT_ABORT;
}

}  // namespace

bool WalkShowsAddresses(Jvmti jvmti, Jni jni) {
  const LocalFrame frame(jni);
  auto* subclass = static_cast<jclass>(jni.NewLocal(kTrialClass.Get(jni)));
  Trial trial{subclass, jni.Superclass(subclass)};
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = Compare;
  return trial.superclass != nullptr &&
         jvmti.FollowReferences(nullptr, subclass, callbacks, &trial).ok() && trial.passed;
}

}  // namespace startrail
