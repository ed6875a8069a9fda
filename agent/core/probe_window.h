// Tells a thread's probes where to store, through fields that are added to its Thread object.
//
// Compiled code keeps the cursor in a register. So only the thread itself may change the fields,
// and only in a native method or without Java frames, unless it puts the old values back.
#pragma once

#include "agent/buffers/rings.h"
#include "agent/buffers/thread_log.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jni.h"

namespace startrail {

class ProbeWindow {
 public:
  struct Fields {
    jlong cursor;
    jlong limit;
    jlong counters;
    jlong pauses;
  };
  // Every word comes to native code.
  static constexpr Fields kClosed = {0, 0, 0, 0};
  // No word is kept.
  static constexpr Fields kMuted = {kMutedCursor, -1, CounterTables::kMutedTable, 0};
  static Fields Onto(ThreadLog::Window window, int pauses);

  // Whether the Thread class has the fields.
  static bool Exists(Jni jni);

  // Until then the window is closed, and Set does nothing.
  void Bind(Jni jni, jobject thread);
  bool bound() const { return thread_ != nullptr; }
  void CloseAndUnbind(Jni jni);

  Fields Get(Jni jni) const;
  void Set(Jni jni, Fields fields) const;
  // Lets the probes store values and locks there while the window is open.
  void SetStage(Jni jni, const void* address) const;
  void SetGraph(Jni jni, const void* address) const;
  // As it is on a thread that the scope leaves out, and inside an opaque method.
  bool IsMuted(Jni jni) const;

 private:
  void SetAddress(Jni jni, const BootField& field, const void* address) const;

  jweak thread_ = nullptr;
};

}  // namespace startrail
