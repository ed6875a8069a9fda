#include "agent/hotspot/walk_addresses.h"

namespace startrail {
namespace {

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

bool WalkShowsAddresses(jvmtiEnv* jvmti, JNIEnv* jni) {
  // Every JVM has initialised these by the time it runs a program.
  Trial trial{jni->FindClass("java/lang/Error"), nullptr};
  if (trial.subclass == nullptr) {
    jni->ExceptionClear();
    return false;
  }
  trial.superclass = jni->GetSuperclass(trial.subclass);
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = Compare;
  jvmti->FollowReferences(0, nullptr, trial.subclass, &callbacks, &trial);
  jni->DeleteLocalRef(trial.subclass);
  jni->DeleteLocalRef(trial.superclass);
  return trial.passed;
}

}  // namespace startrail
