// The offsets with which the probes read fields through Unsafe.
#pragma once

#include <array>
#include <optional>

#include "agent/runtime/probes_class.h"

namespace startrail {

// Null until the probes are live.
inline jobject ProbesUnsafe(Jni jni) {
  jclass probes = kProbesBootClass.Get(jni);
  return jni.StaticObjectField(probes,
                               jni.StaticFieldId(probes, "unsafe", "Ljdk/internal/misc/Unsafe;"));
}

// It runs Java code, so mute the thread.
inline std::optional<jlong> UnsafeOffset(Jni jni, const BootClass& owner, const char* field) {
  return jni.CallForLong(
      ProbesUnsafe(jni),
      jni.MethodId(kUnsafeClass.Get(jni), "objectFieldOffset",
                   "(Ljava/lang/Class;Ljava/lang/String;)J"),
      std::array{jvalue{.l = owner.Get(jni)}, jvalue{.l = jni.NewString(field)}});
}

}  // namespace startrail
