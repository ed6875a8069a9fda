// Tells whether the object of a JNI weak reference has died, if possible without entering the JVM.
#pragma once

#include <jni.h>

#include "agent/hotspot/vm_structs.h"

namespace startrail {

class WeakReferences {
 public:
  WeakReferences(const VmStructs& structs, int java_version);

  bool IsCleared(JNIEnv* jni, jweak reference) const {
    if (!plain_ || reference == nullptr) return jni->IsSameObject(reference, nullptr) != 0;
    // The reference is one more than the address of a pointer to the object.
    const auto* pointer = reinterpret_cast<void* const*>(reinterpret_cast<char*>(reference) - 1);
    return __atomic_load_n(pointer, __ATOMIC_RELAXED) == nullptr;
  }

 private:
  bool plain_ = false;  // the collector clears that pointer in the pause that finds the object dead
};

}  // namespace startrail
