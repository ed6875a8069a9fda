// Runs a thread's Java code on another stack than the one that the thread was started with.
//
// HotSpot keeps a stack's bounds, and limits derived from them, in its record of the thread. Its
// tables name only two of those fields, so the others are found by their values. While the thread
// has no Java frame, nothing else in the JVM depends on where the stack is.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

class StackSwitch {
 public:
  // Empty unless this JVM and processor are known. Call it on a platform thread, from VMInit on.
  static std::optional<StackSwitch> Find(const VmStructs& structs, Jvmti jvmti, Jni jni);

  // Of the current thread.
  size_t StackSize(Jni jni) const;
  bool HasJavaFrames(Jni jni) const;
  // How much of a stack's low end must be mapped without access.
  size_t guard_bytes() const { return guard_bytes_; }

  // The thread must have no Java frames.
  void Run(Jni jni, std::span<char> stack, absl::FunctionRef<void()> action) const;

 private:
  // A field that holds the stack's top, or else an address some bytes above its low end.
  struct Bound {
    size_t word;
    std::optional<uintptr_t> above_end;
  };

  uintptr_t* RecordOf(Jni jni) const;

  int64_t jni_in_thread_ = 0;
  size_t top_word_ = 0;
  size_t size_word_ = 0;
  size_t last_java_sp_word_ = 0;
  size_t guard_bytes_ = 0;
  std::vector<Bound> bounds_;
};

}  // namespace startrail
