// Puts a function in front of each native method as the JVM links it, to record its calls.
#pragma once

#include <memory>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "agent/jvm/jvmti.h"
#include "agent/runtime/foreign_frames.h"
#include "agent/runtime/opaque_callees.h"
#include "agent/runtime/slow_probes.h"

namespace startrail {

class NativeCalls {
 public:
  NativeCalls(Session& session, ForeignFrames& frames, OpaqueCallees& opaque,
              SlowProbes& slow_probes);
  ~NativeCalls();

  // Gives the function that the JVM should call instead of `function`, or else that one.
  void* Link(Jni jni, jmethodID method, void* function);

 private:
  class Interceptor;

  Session& session_;
  ForeignFrames& frames_;
  OpaqueCallees& opaque_;
  SlowProbes& slow_probes_;
  std::mutex mutex_;
  // Never freed, as a thread may be inside one.
  absl::flat_hash_map<MethodId, std::unique_ptr<Interceptor>> interceptors_;
};

}  // namespace startrail
