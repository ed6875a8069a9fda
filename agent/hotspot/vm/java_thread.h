// Finds HotSpot's record of a thread, which holds the thread's JNI environment.
#pragma once

#include <optional>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

inline constinit const BootField kThreadRecord(kThreadClass, "eetop", "J");

// How far into the record that is. Call it on a platform thread, from VMInit on.
inline std::optional<int64_t> JniOffsetInThread(Jvmti jvmti, Jni jni) {
  const std::optional<jlong> record = jni.LongField(jvmti.CurrentThread(), kThreadRecord.Get(jni));
  if (!record) return std::nullopt;
  return reinterpret_cast<jlong>(jni.address()) - *record;
}

}  // namespace startrail
