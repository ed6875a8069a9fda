// Reads frames of the current thread's stack without JVMTI.
//
// JVMTI names a frame's method by a JNI id, and HotSpot never frees those. That loses 128 bytes
// with each class loader that is unloaded, which adds up in a program that keeps making loaders.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/stack/code_cache.h"
#include "agent/hotspot/vm/method_reader.h"
#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// Valid until the frame is left.
struct OwnFrame {
  jclass type = nullptr;  // the JVM's own reference, which must not be deleted
  RunningMethod method;
  jlocation location = 0;  // -1 in a native method
};

class OwnStack {
 public:
  // Empty unless this JVM's frames are known. Call it on a platform thread, from VMInit on.
  static std::optional<OwnStack> Find(const VmStructs& structs, int java_version, Jvmti jvmti,
                                      Jni jni);

  // The frame `depth` below the top. Perhaps empty below a native method that is not the top, and
  // wherever the walk meets something unusual.
  std::optional<OwnFrame> At(Jni jni, int depth) const;

 private:
  // The registers of a machine frame, which may hold several inlined methods or none.
  struct Registers {
    const Address* sp = nullptr;
    const Address* fp = nullptr;
    Address pc = nullptr;
  };

  OwnStack(Navigator& navigator, int java_version);
  Registers LastJavaFrame(Address anchor) const;
  std::optional<OwnFrame> Describe(Address method, int64_t offset) const;

  CodeCache code_;
  MethodReader methods_;
  Address call_stub_return_;
  uint64_t thread_anchor_;
  uint64_t call_anchor_;
  uint64_t anchor_sp_;
  uint64_t anchor_fp_;
  uint64_t anchor_pc_;
  int64_t jni_in_thread_ = 0;
  uintptr_t global_reference_tag_ = 0;
};

}  // namespace startrail
