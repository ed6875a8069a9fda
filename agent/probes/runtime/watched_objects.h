// Watches new objects through weak references, which tell of their death at a fraction of a tag's
// cost, and without waiting for a thread of the JVM's. They are tagged only once some event needs
// to find an object's id.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "agent/core/event_source.h"
#include "agent/hotspot/weak_references.h"
#include "agent/loading/native_wrappers.h"
#include "proto/ids.h"

namespace startrail {

class WatchedObjects : public EventSource {
 public:
  WatchedObjects(Session& session, NativeWrappers& wrappers)
      : EventSource(session), wrappers_(wrappers) {}

  absl::Status Start() override;
  void OnVmDeath(JNIEnv* jni) override;

  // Records the frees of a collection that has just ended. Call it before recording an allocation.
  void CatchUp(JNIEnv* jni) {
    if (collected_.load(std::memory_order_relaxed) && collected_.exchange(false)) Sweep(jni);
  }
  // Like ObjectIds::Adopt.
  ObjectId Adopt(JNIEnv* jni, jobject object, ObjectId id = ObjectId::kNone);

 private:
  struct Watched {
    jweak object;
    ObjectId id;
  };

  void OnGcFinish() { collected_ = true; }
  void Sweep(JNIEnv* jni);
  void TagSurvivors(JNIEnv* jni);
  // These two need sweep_mutex_.
  void SweepUntagged(JNIEnv* jni);
  void RemoveDead(JNIEnv* jni, std::deque<Watched>& objects);

  NativeWrappers& wrappers_;
  bool defers_ = false;
  std::atomic<bool> collected_ = false;
  std::mutex sweep_mutex_;
  std::optional<WeakReferences> references_;
  std::deque<Watched> tagged_;
  std::deque<Watched> survivors_;  // not yet tagged
  std::mutex mutex_;
  std::deque<Watched> newest_;  // since the last sweep
};

}  // namespace startrail
