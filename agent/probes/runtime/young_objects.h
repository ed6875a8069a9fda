// Tags an object only once it has survived a collection. Most never do, and a weak reference, which
// tells of their death as well, costs a fraction of a tag.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "agent/core/event_source.h"
#include "agent/loading/native_wrappers.h"
#include "proto/ids.h"

namespace startrail {

class YoungObjects : public EventSource {
 public:
  YoungObjects(Session& session, NativeWrappers& wrappers)
      : EventSource(session), wrappers_(wrappers) {}

  absl::Status Start() override;
  void OnVmDeath(JNIEnv* jni) override;

  // Records the frees of a collection that has just ended. Call it before recording an allocation.
  void CatchUp(JNIEnv* jni) {
    if (collected_.load(std::memory_order_relaxed) && collected_.exchange(false)) Sweep(jni, true);
  }
  // Like ObjectIds::Adopt.
  ObjectId Adopt(JNIEnv* jni, jobject object, ObjectId id = ObjectId::kNone);

 private:
  struct Young {
    jweak object;
    ObjectId id;
  };

  void OnGcFinish() { collected_ = true; }
  void Sweep(JNIEnv* jni, bool tag_survivors);

  NativeWrappers& wrappers_;
  bool defers_ = false;
  std::atomic<bool> collected_ = false;
  std::mutex sweep_mutex_;
  std::mutex mutex_;
  std::deque<Young> objects_;
};

}  // namespace startrail
