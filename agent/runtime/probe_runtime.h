// Defines StartrailProbes in the JVM, and implements its native methods. A process has one.
#pragma once

#include <atomic>

#include "agent/core/event_source.h"
#include "agent/instrument/selection.h"
#include "agent/loading/native_wrappers.h"
#include "agent/runtime/class_facts.h"
#include "agent/runtime/contention.h"
#include "agent/runtime/forced_exits.h"
#include "agent/runtime/indirect_callees.h"
#include "agent/runtime/probe_engine.h"
#include "agent/runtime/slow_allocations.h"
#include "agent/runtime/slow_probes.h"
#include "agent/runtime/virtual_threads.h"

namespace startrail {

class ProbeRuntime : public EventSource {
 public:
  ProbeRuntime(Session& session, ProbeEngine& engine, NativeWrappers& wrappers,
               Contention& contention);

  absl::Status Start() override;
  void OnVmStart(Jni jni) override;
  void OnVmInit(Jni jni) override;
  void OnVmDeath(Jni jni) override;

  // Null until it is defined.
  jclass probes_class() const { return probes_; }
  ForcedExits& forced_exits() { return forced_exits_; }

 private:
  template <auto kMethod>
  struct Native;

  void RegisterNatives(Jni jni);
  void ReportOverflow(Jni jni);

  void Append(Jni jni, jobject holder, jint word, jint first, jint second);
  void Record(Jni jni, jobject object, jint class_id, jint value, jint token, jint method,
              jint site);
  void CatchUp(Jni jni);
  jint AfterStop(Jni jni, jobject exception, jint word);
  jboolean IsOwnName(Jni jni, jstring name);

  ProbeEngine& engine_;
  NativeWrappers& wrappers_;
  bool checks_jni_;
  ProbeSelection selection_;
  ClassFacts facts_;
  SlowAllocations allocations_;
  SlowProbes slow_probes_;
  VirtualThreads virtual_threads_;
  IndirectCallees indirect_callees_;
  ForcedExits forced_exits_;
  std::atomic<bool> overflow_reported_ = false;
  jclass probes_ = nullptr;
  std::atomic<jfieldID> overflowed_field_ = nullptr;
  jfieldID cursor_field_ = nullptr;
  jfieldID limit_field_ = nullptr;
};

}  // namespace startrail
