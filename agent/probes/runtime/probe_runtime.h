// Defines StartrailProbes in the JVM, and implements its native methods. A process has one.
#pragma once

#include "agent/core/event_source.h"
#include "agent/loading/native_wrappers.h"
#include "agent/probes/runtime/class_facts.h"
#include "agent/probes/runtime/contention.h"
#include "agent/probes/runtime/native_calls.h"
#include "agent/probes/runtime/probe_engine.h"
#include "agent/probes/runtime/slow_allocations.h"
#include "agent/probes/runtime/slow_probes.h"
#include "agent/probes/runtime/virtual_threads.h"
#include "agent/probes/selection.h"

namespace startrail {

class ProbeRuntime : public EventSource {
 public:
  ProbeRuntime(Session& session, ProbeEngine& engine, NativeWrappers& wrappers,
               Contention& contention, WatchedObjects& watched);

  absl::Status Start() override;
  void OnVmStart(JNIEnv* jni) override;
  void OnVmInit(JNIEnv* jni) override;
  void OnVmDeath(JNIEnv* jni) override;

 private:
  template <auto kMethod>
  struct Native;

  void RegisterNatives(JNIEnv* jni);

  void Append(JNIEnv* jni, jobject holder, jint word, jint first, jint second);
  void Record(JNIEnv* jni, jobject object, jint class_id, jint value, jint token, jint method,
              jint site);
  void CatchUp(JNIEnv* jni);
  jint Identify(JNIEnv* jni, jclass type, jobject instance);
  jint FindTraits(JNIEnv* jni, jclass type);
  jobject FindElementClass(JNIEnv* jni, jclass array_type);
  jboolean IsOwnName(JNIEnv* jni, jstring name);
  void Mounting(JNIEnv* jni, jobject virtual_thread);
  void EnteringContinuation(JNIEnv* jni);
  void LeftContinuation(JNIEnv* jni, jobject continuation);

  NativeWrappers& wrappers_;
  bool checks_jni_;
  ProbeSelection selection_;
  ClassFacts facts_;
  SlowAllocations allocations_;
  SlowProbes slow_probes_;
  NativeCalls native_calls_;
  VirtualThreads virtual_threads_;
  jclass probes_ = nullptr;
  jfieldID cursor_field_ = nullptr;
  jfieldID limit_field_ = nullptr;
};

}  // namespace startrail
