#include "agent/core/probe_window.h"

#include <utility>

#include "agent/hotspot/vm/boot_class.h"

namespace startrail {
namespace {

constinit const BootField kCursorField(kThreadClass, "startrailCursor", "J");
constinit const BootField kLimitField(kThreadClass, "startrailLimit", "J");
constinit const BootField kCountersField(kThreadClass, "startrailCounters", "J");
constinit const BootField kPausesField(kThreadClass, "startrailPauses", "J");
constinit const BootField kStageField(kThreadClass, "startrailStage", "J");
constinit const BootField kGraphField(kThreadClass, "startrailGraph", "J");

}  // namespace

ProbeWindow::Fields ProbeWindow::Onto(ThreadLog::Window window, int pauses) {
  if (window.cursor == nullptr) return kClosed;
  const auto from_origin = [](const uint32_t* slot) {
    return static_cast<jlong>(reinterpret_cast<uintptr_t>(slot) - kCursorOrigin);
  };
  return {from_origin(window.cursor), from_origin(window.limit), window.counters, pauses};
}

bool ProbeWindow::Exists(Jni jni) {
  return kCursorField.Get(jni) != nullptr && kLimitField.Get(jni) != nullptr;
}

void ProbeWindow::Bind(Jni jni, jobject thread) {
  if (!bound()) thread_ = jni.NewWeak(thread);
}

void ProbeWindow::CloseAndUnbind(Jni jni) {
  Set(jni, kClosed);
  SetStage(jni, nullptr);
  SetGraph(jni, nullptr);
  if (bound()) jni.DeleteWeak(std::exchange(thread_, nullptr));
}

ProbeWindow::Fields ProbeWindow::Get(Jni jni) const {
  if (!bound()) return kClosed;
  jni.SatisfyJniCheck();
  return {jni.LongField(thread_, kCursorField.Get(jni)).value_or(0),
          jni.LongField(thread_, kLimitField.Get(jni)).value_or(0),
          jni.LongField(thread_, kCountersField.Get(jni)).value_or(0),
          jni.LongField(thread_, kPausesField.Get(jni)).value_or(0)};
}

void ProbeWindow::Set(Jni jni, Fields fields) const {
  if (!bound()) return;
  jni.SatisfyJniCheck();
  jni.SetField(thread_, kCursorField.Get(jni), fields.cursor);
  jni.SetField(thread_, kLimitField.Get(jni), fields.limit);
  jni.SetField(thread_, kCountersField.Get(jni), fields.counters);
  jni.SetField(thread_, kPausesField.Get(jni), fields.pauses);
}

void ProbeWindow::SetStage(Jni jni, const void* address) const {
  SetAddress(jni, kStageField, address);
}

void ProbeWindow::SetGraph(Jni jni, const void* address) const {
  SetAddress(jni, kGraphField, address);
}

void ProbeWindow::SetAddress(Jni jni, const BootField& field, const void* address) const {
  if (!bound()) return;
  jni.SatisfyJniCheck();
  jni.SetField(thread_, field.Get(jni), static_cast<jlong>(reinterpret_cast<intptr_t>(address)));
}

bool ProbeWindow::IsMuted(Jni jni) const {
  if (!bound()) return false;
  jni.SatisfyJniCheck();
  return jni.LongField(thread_, kLimitField.Get(jni)).value_or(0) < 0;
}

}  // namespace startrail
