// Stands between the JVM and its other agents: Java agents, debuggers and native ones.
//
// All environments share one table of functions, whenever they were made, so replacing a few of its
// entries reaches them all. The JVM has no event for any of this.
#pragma once

#include "agent/jvm/jvmti.h"

namespace startrail {

// These are called on the other agent's thread, and must not throw.
class AgentObserver {
 public:
  virtual ~AgentObserver() = default;

  // A class that they are not told of, and cannot change. May be null.
  virtual jclass HiddenClass() { return nullptr; }
  // What they are told of an object that takes `size` bytes.
  virtual jlong ShownSize(Jni /*jni*/, jobject /*object*/, jlong size) { return size; }
  // An agent has become able to retransform classes.
  virtual void OnNewTransformer() = 0;
  virtual void OnRedefined(Jni /*jni*/, jclass /*type*/) {}
  // The thread is suspended, and will leave its top frame without running any more of it.
  virtual void OnFrameDropped(Jni /*jni*/, jthread /*thread*/, const jvmtiFrameInfo& /*frame*/) {}
  // The exception is about to be thrown into the thread.
  virtual void OnStopping(Jni /*jni*/, jthread /*thread*/, jobject /*exception*/) {}
};

// For good, and at most once in a process.
[[nodiscard]] absl::Status InterceptOtherAgents(JavaVM* vm, AgentObserver& observer);

// Gives one of our own environments the JVM's own functions.
void ExemptFromInterception(Jvmti::Pointer env);

}  // namespace startrail
