#include "agent/runtime/staged_locks.h"

#include <cstdint>

#include "agent/hotspot/gc/collection_count.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/runtime/unsafe_offsets.h"

namespace startrail {
namespace {

// As in locks.java.
constexpr jint kStagesLocks = 1;
constexpr jint kWithTime = 2;
constexpr jint kWithId = 4;
constexpr jint kWideReferences = 8;

// Every thread takes a few locks, and a stage is worth its memory only to a busy one.
constexpr int kLocksWithoutStage = 64;

}  // namespace

void StagedLocks::GoLive(Jni jni, jclass probes) {
  const auto has = [&](const char* field) {
    return session_.spec().Has(RecordId::kMonitorEnter, field) ||
           session_.spec().Has(RecordId::kMonitorExit, field);
  };
  jint stages = kStagesLocks | (has("time") ? kWithTime : 0);
  if (has("object")) {
    const void* const count = CollectionCount(session_.structs());
    const MutedScope own_work(session_.threads(), jni);
    const std::optional<jlong> offset = UnsafeOffset(jni, kThreadClass, "startrailMonitor");
    const std::optional<bool> narrow = VmFlags(session_.structs()).GetBool("UseCompressedOops");
    if (count == nullptr || !offset || !narrow) return;
    jni.SetStaticField(probes, jni.StaticFieldId(probes, "monitorOffset", "J"), *offset);
    jni.SetStaticField(probes, jni.StaticFieldId(probes, "collections", "J"),
                       static_cast<jlong>(reinterpret_cast<intptr_t>(count)));
    stages |= kWithId | (*narrow ? 0 : kWideReferences);
  }
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "stagesLocks", "I"), stages);
}

void StagedLocks::LacksStage(Jni jni, jobject carrier) {
  ThreadState& thread = session_.threads().Current();
  if (!thread.recording() || !thread.in_flow()) return;
  if (thread.unstaged_locks < kLocksWithoutStage) {
    ++thread.unstaged_locks;
    return;
  }
  thread.window.Bind(jni, carrier);
  if (thread.window.Get(jni).limit == 0) thread.OpenWindow(jni);
  thread.window.SetStage(jni, thread.log->EmptyStage());
}

jlong StagedLocks::FindObjectId(Jni /*jni*/, jobject object) {
  return static_cast<jlong>(session_.object_ids().Of(object));
}

}  // namespace startrail
