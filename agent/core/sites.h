// Finds where the frames of the current thread stand.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <optional>

#include "agent/core/classes.h"
#include "agent/core/threads.h"
#include "agent/hotspot/own_stack.h"
#include "agent/hotspot/vm_structs.h"

namespace startrail {

struct Site {
  MethodId method = MethodId::kNone;
  Position position;
  jmethodID native_method = nullptr;  // null unless it is one
  bool described = false;             // by an engine, as the methods in scope are
};

class Sites {
 public:
  Sites(jvmtiEnv* jvmti, const VmStructs& structs, Classes& classes, Threads& threads)
      : jvmti_(jvmti), structs_(structs), classes_(classes), threads_(threads) {}

  // Call it once, when VMInit has come or passed.
  void GoLive(JNIEnv* jni, int java_version);

  // The frame `depth` below the top.
  Site At(JNIEnv* jni, int depth);
  // The top frame, which waits for a lock. The environment must be able to get bytecodes.
  Site AtLock(JNIEnv* jni, jvmtiEnv* jvmti);
  // A local reference to the class of that frame's method.
  jclass ClassAt(JNIEnv* jni, int depth);

 private:
  std::optional<OwnFrame> Read(JNIEnv* jni, int depth) const;
  std::optional<jvmtiFrameInfo> Ask(JNIEnv* jni, int depth) const;
  Site SiteOf(JNIEnv* jni, const jvmtiFrameInfo& frame);
  Site SiteOf(JNIEnv* jni, const KnownMethod& method, jlocation location);

  jvmtiEnv* jvmti_;
  const VmStructs& structs_;
  Classes& classes_;
  Threads& threads_;
  std::optional<OwnStack> own_stack_;
  std::atomic<bool> live_ = false;
};

}  // namespace startrail
