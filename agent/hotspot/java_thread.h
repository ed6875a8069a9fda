// Finds HotSpot's record of a thread, which holds the thread's JNI environment.
#pragma once

#include <optional>

#include "agent/hotspot/boot_class.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// How far into the record that is. Call it on a platform thread, from VMInit on.
inline std::optional<int64_t> JniOffsetInThread(Jvmti jvmti, Jni jni) {
  static constinit const BootField kRecord(kThreadClass, "eetop", "J");
  const std::optional<jlong> record = jni.LongField(jvmti.CurrentThread(), kRecord.Get(jni));
  if (!record) return std::nullopt;
  return reinterpret_cast<jlong>(jni.address()) - *record;
}

}  // namespace startrail
