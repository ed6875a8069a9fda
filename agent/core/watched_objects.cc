#include "agent/core/watched_objects.h"

#include <tuple>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kFreesAtOnce = 4096;

}  // namespace

// The JVM chooses its collector after the agent has started.
bool WatchedObjects::ReferencesArePlain() {
  std::call_once(found_references_, [&] {
    plain_references_ = HasPlainWeakReferences(VmFlags(structs_), java_version_);
  });
  return plain_references_;
}

void WatchedObjects::Watch(Jni jni, jobject object, ObjectId id, bool tagged) {
  jweak weak = jni.NewWeak(object);
  if (weak == nullptr)
    return recorder_.Emit(RecordId::kLost, {"no-memory", "an object's death cannot be seen", 1});
  const std::lock_guard lock(mutex_);
  (tagged ? tagged_ : untagged_).push_back({weak, id});
}

void WatchedObjects::TagAll(Jni jni, Jvmti jvmti) {
  CatchUp(jni);
  const std::lock_guard using_references(use_mutex_);
  std::unique_lock lock(mutex_);
  const std::deque<Watched> batch = std::exchange(untagged_, {});
  tagged_.insert(tagged_.end(), batch.begin(), batch.end());
  lock.unlock();
  for (const auto& [object, id] : batch) {
    // It fails for an object that has died, which needs no tag.
    std::ignore = jvmti.SetTag(object, static_cast<jlong>(id));
  }
}

void WatchedObjects::OnPauseEnd() {
  if (ReferencesArePlain()) RecordFrees(Jni());
  collected_ = true;
}

void WatchedObjects::Sweep(Jni jni) {
  const std::lock_guard using_references(use_mutex_);
  if (!ReferencesArePlain()) RecordFrees(jni);
  std::unique_lock lock(mutex_);
  const std::deque<jweak> cleared = std::exchange(cleared_, {});
  lock.unlock();
  for (jweak weak : cleared) jni.DeleteWeak(weak);
}

void WatchedObjects::Release(Jni jni) {
  Sweep(jni);
  const std::lock_guard using_references(use_mutex_);
  for (std::deque<Watched>* list : {&tagged_, &untagged_}) {
    std::unique_lock lock(mutex_);
    const std::deque<Watched> alive = std::exchange(*list, {});
    lock.unlock();
    for (const Watched& watched : alive) jni.DeleteWeak(watched.object);
  }
}

void WatchedObjects::RecordFrees(Jni jni) {
  const bool plain = ReferencesArePlain();
  std::vector<uint64_t> dead;
  const auto record = [&] {
    recorder_.EmitEach(RecordId::kObjectFree, dead);
    dead.clear();
  };
  const std::lock_guard lock(mutex_);
  for (std::deque<Watched>* list : {&tagged_, &untagged_}) {
    // If memory runs out on the way, no cleared reference stays on the list.
    std::deque<Watched> alive = std::exchange(*list, {});
    std::erase_if(alive, [&](const Watched& watched) {
      if (!IsCleared(jni, watched.object, plain)) return false;
      dead.push_back(static_cast<uint64_t>(watched.id));
      cleared_.push_back(watched.object);
      if (dead.size() == kFreesAtOnce) record();
      return true;
    });
    *list = std::move(alive);
  }
  record();
}

}  // namespace startrail
