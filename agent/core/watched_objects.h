// Records the death of objects, through weak references. JVMTI's own event costs more, and comes
// whenever a thread of the JVM's has time for it, which can be a collection later.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>

#include "agent/hotspot/gc/weak_references.h"
#include "agent/jvm/jvmti.h"
#include "agent/output/recorder.h"

namespace startrail {

class WatchedObjects {
 public:
  WatchedObjects(const VmStructs& structs, Recorder& recorder)
      : structs_(structs), recorder_(recorder) {}

  // Call it before the first object, once the JVM has its collector. False if the references should
  // be plain, and are not.
  bool TryReferences(Jni jni);
  // `object` is a local reference.
  void Watch(Jni jni, jobject object, ObjectId id, bool tagged);
  // Gives those without a tag their ids as tags.
  void TagAll(Jni jni, Jvmti jvmti);

  void OnPauseStart();
  // Call it in each pause, at its end. It records the frees, unless the collector is a concurrent
  // one.
  void OnPauseEnd();
  // Does what the pauses have left. Call it before recording an allocation.
  void CatchUp(Jni jni) {
    if (collected_.load(std::memory_order_relaxed) && collected_.exchange(false)) Sweep(jni);
  }
  void Sweep(Jni jni);
  // Call it before the JVM stops announcing pauses.
  void StopReuse();
  // Gives the JVM back every reference.
  void Release(Jni jni);

 private:
  struct Watched {
    // Its free is recorded. A spare serves a new object, as deleting a reference and making one
    // would double an object's cost.
    bool is_spare() const { return id == 0; }

    jweak object;
    uint64_t id : 63 = 0;
    bool tagged : 1 = false;
  };
  // Of the table.
  struct Range {
    size_t first = SIZE_MAX;
    size_t end = 0;
  };

  void RecordFrees(Jni jni);
  // All but those that are wanted.
  std::deque<jweak> RemoveSpares();

  const VmStructs& structs_;
  Recorder& recorder_;
  std::atomic<bool> collected_ = false;
  std::atomic<bool> plain_references_ = false;
  std::atomic<bool> sees_every_pause_ = false;

  // Whoever uses or deletes a reference outside `mutex_` holds this.
  std::mutex use_mutex_;
  // A pause takes this if the references are plain, and nobody then holds it across a call to the
  // JVM.
  std::mutex mutex_;
  std::deque<Watched> table_;
  Range untagged_;
  // Empty from the start of a pause until Sweep, as TagAll may still hold what the pause clears.
  Range reusable_;
  std::atomic<bool> may_reuse_ = false;
  size_t spares_ = 0;  // after the last collection
  size_t recent_frees_ = 0;
  size_t wanted_spares_ = 0;
  bool in_pause_ = false;
  bool reuse_stopped_ = false;
};

}  // namespace startrail
