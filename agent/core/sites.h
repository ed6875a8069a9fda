// Finds where the frames of the current thread stand.
#pragma once

#include <atomic>
#include <optional>

#include "agent/core/classes.h"
#include "agent/core/threads.h"
#include "agent/hotspot/stack/own_stack.h"
#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

struct Site {
  MethodId method = MethodId::kNone;
  Position position;
  bool native = false;
  bool described = false;  // by an engine, as the methods in scope are
};

class Sites {
 public:
  Sites(Jvmti jvmti, const VmStructs& structs, int java_version, Classes& classes, Threads& threads)
      : jvmti_(jvmti),
        structs_(structs),
        java_version_(java_version),
        classes_(classes),
        threads_(threads) {}

  // Call it once, when VMInit has come or passed.
  void GoLive(Jni jni);
  // Whether a frame can be found only if its method has a JNI id already.
  bool needs_method_ids() const { return !live_ || (!own_stack_ && JvmtiMayWait()); }
  bool can_walk() const;

  // The frame `depth` below the top.
  Site At(Jni jni, int depth);
  // The top frame, which waits for a lock. The environment must be able to get bytecodes.
  Site AtLock(Jni jni, Jvmti jvmti);
  // A local reference to the class of that frame's method.
  jclass ClassAt(Jni jni, int depth);

 private:
  // Walks happen under class-loading locks, where waiting for virtual threads would deadlock.
  bool JvmtiMayWait() const { return java_version_ >= 19; }
  std::optional<OwnFrame> Read(Jni jni, int depth) const;
  std::optional<jvmtiFrameInfo> Ask(Jni jni, int depth) const;
  Site SiteOf(Jni jni, const jvmtiFrameInfo& frame);
  Site SiteOf(Jni jni, const KnownMethod& method, jlocation location);

  Jvmti jvmti_;
  const VmStructs& structs_;
  int java_version_;
  Classes& classes_;
  Threads& threads_;
  std::optional<OwnStack> own_stack_;
  std::atomic<bool> live_ = false;
};

}  // namespace startrail
