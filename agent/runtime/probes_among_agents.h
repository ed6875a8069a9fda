// What other agents' doings mean for the probes, and what those agents are shown of them.
#pragma once

#include "agent/core/added_fields.h"
#include "agent/loading/hook_order.h"
#include "agent/runtime/native_methods.h"
#include "agent/runtime/probe_engine.h"

namespace startrail {

// Add it after the runtime.
class ProbesAmongAgents : public HookOrder {
 public:
  ProbesAmongAgents(Session& session, ClassHook& hook, ProbeEngine& engine)
      : HookOrder(session, hook), engine_(engine) {}

  jclass HiddenClass() override { return probe_parts->probes_class; }
  jlong ShownSize(Jni jni, jobject object, jlong size) override {
    const LocalFrame frame(jni);
    return size - static_cast<jlong>(AddedBytes(jni, jni.ClassOf(object)));
  }
  void OnRedefined(Jni jni, jclass type) override {
    Contained([&] { engine_.jit_advice().Apply(jni, type); });
  }
  void OnFrameDropped(Jni jni, jthread thread, const jvmtiFrameInfo& frame) override {
    Contained([&] { probe_parts->forced_exits.OnFrameDropped(jni, thread, frame); });
  }
  void OnStopping(Jni jni, jthread thread, jobject exception) override {
    Contained([&] { probe_parts->forced_exits.OnStopping(jni, thread, exception); });
  }

 private:
  ProbeEngine& engine_;
};

}  // namespace startrail
