// Reads and reuses JNI weak references, if possible without entering the JVM.
#pragma once

#include <algorithm>
#include <array>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/hotspot/vm/safe_reader.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/jvm/jni.h"

namespace startrail {

// Whether the collector moves objects, and clears weak references, only in its pauses.
inline bool CollectsInPauses(const VmFlags& flags) {
  return std::ranges::any_of(std::array{"UseG1GC", "UseParallelGC", "UseSerialGC"},
                             [&](const char* flag) { return flags.GetBool(flag) == true; });
}

// Whether each pause that moves objects also has JVMTI's events. With Serial and Parallel, those
// that jcmd asks for have none before JDK 23.
inline bool AnnouncesEveryPause(const VmFlags& flags) { return flags.GetBool("UseG1GC") == true; }

// A weak reference is one more than the address of a pointer to the object.
inline void** PointerOf(jweak reference) {
  return reinterpret_cast<void**>(reinterpret_cast<char*>(reference) - 1);
}

// Good only until the next pause. A local reference is the address of the pointer itself.
inline void* AddressOf(jobject local) {
  return __atomic_load_n(reinterpret_cast<void**>(local), __ATOMIC_RELAXED);
}

// Tries whether references are what the two functions above take them for.
inline bool HasPlainReferences(Jni jni) {
  const LocalFrame frame(jni);
  const absl::StatusOr<SafeReader> reader = SafeReader::Open();
  jobject local = jni.NewLocal(kObjectClass.Get(jni));
  jweak weak = reader.ok() ? jni.NewWeak(local) : nullptr;
  if (weak == nullptr) return false;
  // A pause may come between the two reads.
  constexpr int kTries = 5;
  bool plain = false;
  for (int i = 0; i < kTries && !plain; ++i) {
    const auto address = reader->Read<uintptr_t>(local);
    plain = address != 0 && address == reader->Read<uintptr_t>(PointerOf(weak));
  }
  jni.DeleteWeak(weak);
  return plain;
}

// Does what NewWeakGlobalRef does with a new plain reference. No pause may run meanwhile.
inline void Reuse(jweak cleared, jobject local) { *PointerOf(cleared) = AddressOf(local); }

// If references are `plain`, it needs no JNI, and has the answer by the end of the pause.
inline bool IsCleared(Jni jni, jweak reference, bool plain) {
  if (!plain) return jni.IsSame(reference, nullptr);
  return __atomic_load_n(PointerOf(reference), __ATOMIC_RELAXED) == nullptr;
}

}  // namespace startrail
