// Tells whether the object of a JNI weak reference has died, if possible without entering the JVM.
#pragma once

#include <algorithm>
#include <array>

#include "agent/hotspot/vm/vm_flags.h"
#include "agent/jvm/jni.h"

namespace startrail {

// Whether the collector clears a weak reference's pointer in the pause that finds the object dead.
inline bool HasPlainWeakReferences(const VmFlags& flags, int java_version) {
  constexpr int kLastKnownVersion = 25;
  return java_version <= kLastKnownVersion &&
         std::ranges::any_of(std::array{"UseG1GC", "UseParallelGC", "UseSerialGC"},
                             [&](const char* flag) { return flags.GetBool(flag) == true; });
}

// If references are `plain`, it needs no JNI, and has the answer by the end of the pause.
inline bool IsCleared(Jni jni, jweak reference, bool plain) {
  if (!plain) return jni.IsSame(reference, nullptr);
  // The reference is one more than the address of a pointer to the object.
  const auto* pointer = reinterpret_cast<void* const*>(reinterpret_cast<char*>(reference) - 1);
  return __atomic_load_n(pointer, __ATOMIC_RELAXED) == nullptr;
}

}  // namespace startrail
