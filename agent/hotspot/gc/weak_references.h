// Tells whether the object of a JNI weak reference has died, if possible without entering the JVM.
#pragma once

#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jni.h"

namespace startrail {

class WeakReferences {
 public:
  WeakReferences(const VmStructs& structs, int java_version);

  // If so, IsCleared needs no JNI, and has the answer by the end of the pause.
  bool plain() const { return plain_; }

  bool IsCleared(Jni jni, jweak reference) const {
    if (!plain_) return jni.IsSame(reference, nullptr);
    // The reference is one more than the address of a pointer to the object.
    const auto* pointer = reinterpret_cast<void* const*>(reinterpret_cast<char*>(reference) - 1);
    return __atomic_load_n(pointer, __ATOMIC_RELAXED) == nullptr;
  }

 private:
  bool plain_ = false;  // the collector clears that pointer in the pause that finds the object dead
};

}  // namespace startrail
