#include "agent/core/watched_objects.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kFreesAtOnce = 4096;

}  // namespace

// The JVM chooses its collector after the agent has started.
bool WatchedObjects::ReferencesArePlain() {
  std::call_once(found_references_, [&] {
    const VmFlags flags(structs_);
    plain_references_ = HasPlainWeakReferences(flags, java_version_);
    sees_every_pause_ = AnnouncesEveryPause(flags, java_version_);
  });
  return plain_references_;
}

void WatchedObjects::Watch(Jni jni, jobject object, ObjectId id, bool tagged) {
  std::deque<Watched>& list = tagged ? tagged_ : untagged_;
  if (has_spare_.load(std::memory_order_relaxed)) {
    // A pause that starts now waits for the lock before it moves anything.
    const std::lock_guard lock(mutex_);
    if (!spare_.empty() && !in_pause_ && !reuse_stopped_) {
      list.push_back({spare_.front(), id});
      Reuse(spare_.front(), object);
      return spare_.pop_front();
    }
    has_spare_ = false;
  }
  jweak weak = jni.NewWeak(object);
  if (weak == nullptr)
    return recorder_.Emit(RecordId::kLost, {"no-memory", "an object's death cannot be seen", 1});
  const std::lock_guard lock(mutex_);
  list.push_back({weak, id});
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

void WatchedObjects::OnPauseStart() {
  if (!ReferencesArePlain()) return;
  const std::lock_guard lock(mutex_);
  in_pause_ = true;
}

void WatchedObjects::OnPauseEnd() {
  if (ReferencesArePlain()) {
    RecordFrees(Jni());
    const std::lock_guard lock(mutex_);
    in_pause_ = false;
  }
  collected_ = true;
}

void WatchedObjects::Sweep(Jni jni) {
  const std::lock_guard using_references(use_mutex_);
  if (!ReferencesArePlain()) RecordFrees(jni);
  std::unique_lock lock(mutex_);
  std::deque<jweak> unwanted = std::exchange(cleared_, {});
  if (sees_every_pause_ && !reuse_stopped_) {
    // The next cycle will need about as many as this one. Each pause has to scan the rest too.
    const size_t wanted = std::max(unwanted.size(), spare_.size() / 2);
    if (unwanted.size() == wanted) unwanted.swap(spare_);
    if (spare_.size() > wanted) {
      unwanted.insert(unwanted.end(), spare_.begin() + wanted, spare_.end());
      spare_.resize(wanted);
    }
    has_spare_ = !spare_.empty();
  }
  lock.unlock();
  for (jweak weak : unwanted) jni.DeleteWeak(weak);
}

void WatchedObjects::StopReuse() {
  const std::lock_guard lock(mutex_);
  reuse_stopped_ = true;
}

void WatchedObjects::Release(Jni jni) {
  StopReuse();
  {
    const std::lock_guard lock(mutex_);
    cleared_.insert(cleared_.end(), spare_.begin(), spare_.end());
    spare_.clear();
  }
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
