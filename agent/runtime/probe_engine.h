// The probe engine: rewrites each class as it loads, and keeps the JIT from losing its probes.
#pragma once

#include <memory>
#include <span>

#include "agent/core/event_source.h"
#include "agent/graph/field_tables.h"
#include "agent/instrument/selection.h"
#include "agent/loading/class_hook.h"
#include "agent/runtime/foreign_frames.h"
#include "agent/runtime/jit_advice.h"
#include "agent/runtime/opaque_callees.h"
#include "agent/runtime/untraced_callers.h"

namespace startrail {

class ProbeEngine : public EventSource, public ClassHandler {
 public:
  explicit ProbeEngine(Session& session);

  absl::Status Start() override;
  void OnVmInit(Jni jni) override;
  bool Handle(ClassFile& file, const IncomingClass& incoming) override;

  // Call it before the first class loads.
  void GiveEveryPathAWord() { selection_.implies_paths = false; }

  ForeignFrames& foreign_frames() { return foreign_frames_; }
  OpaqueCallees& opaque_callees() { return opaque_callees_; }
  UntracedCallers& untraced_callers() { return untraced_callers_; }
  // Null without the object graph.
  FieldTables* field_tables() { return field_tables_.get(); }
  JitAdvice& jit_advice() { return jit_advice_; }

 private:
  void AdjustFlags();
  void OnPrepare(Jni jni, jthread thread, jclass type);

  ProbeSelection selection_;
  std::span<const MemberRef> added_fields_;
  const char* debugger_flag_;  // the JVM's own, which is settled once every agent has loaded
  JitAdvice jit_advice_;
  ForeignFrames foreign_frames_;
  OpaqueCallees opaque_callees_;
  UntracedCallers untraced_callers_{session()};
  std::unique_ptr<FieldTables> field_tables_;
};

// Adds what the probes call as they run. A process has one.
void AddProbeRuntime(Session& session, ProbeEngine& engine, NativeWrappers& wrappers);

}  // namespace startrail
