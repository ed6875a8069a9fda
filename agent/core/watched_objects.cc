#include "agent/core/watched_objects.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace startrail {
namespace {

constexpr size_t kFreesAtOnce = 4096;

}  // namespace

bool WatchedObjects::TryReferences(Jni jni) {
  const VmFlags flags(structs_);
  if (!CollectsInPauses(flags)) return true;
  plain_references_ = HasPlainReferences(jni);
  sees_every_pause_ = plain_references_ && AnnouncesEveryPause(flags);
  return plain_references_;
}

void WatchedObjects::Watch(Jni jni, jobject object, ObjectId id, bool tagged) {
  const auto place = [&](size_t index) {
    table_[index].id = static_cast<uint64_t>(id);
    table_[index].tagged = tagged;
    if (tagged) return;
    untagged_ = {std::min(untagged_.first, index), std::max(untagged_.end, index + 1)};
  };
  if (may_reuse_.load(std::memory_order_relaxed)) {
    // A pause that starts now waits for the lock before it moves anything.
    const std::lock_guard lock(mutex_);
    while (reusable_.first < reusable_.end) {
      const size_t index = reusable_.first++;
      if (!table_[index].is_spare()) continue;
      Reuse(table_[index].object, object);
      return place(index);
    }
    may_reuse_ = false;
  }
  jweak weak = jni.NewWeak(object);
  if (weak == nullptr)
    return recorder_.Emit(RecordId::kLost, {"no-memory", "an object's death cannot be seen", 1});
  const std::lock_guard lock(mutex_);
  table_.push_back({.object = weak});
  place(table_.size() - 1);
}

void WatchedObjects::TagAll(Jni jni, Jvmti jvmti) {
  CatchUp(jni);
  const std::lock_guard using_references(use_mutex_);
  std::unique_lock lock(mutex_);
  std::deque<Watched> batch;
  for (size_t i = untagged_.first; i < untagged_.end; ++i) {
    if (table_[i].is_spare() || table_[i].tagged) continue;
    batch.push_back(table_[i]);
    table_[i].tagged = true;
  }
  untagged_ = {};
  lock.unlock();
  for (const Watched& watched : batch) {
    // It fails for an object that has died, which needs no tag.
    std::ignore = jvmti.SetTag(watched.object, static_cast<jlong>(watched.id));
  }
}

void WatchedObjects::OnPauseStart() {
  if (!plain_references_) return;
  const std::lock_guard lock(mutex_);
  in_pause_ = true;
  reusable_ = {};
}

void WatchedObjects::OnPauseEnd() {
  if (plain_references_) {
    RecordFrees(Jni());
    const std::lock_guard lock(mutex_);
    in_pause_ = false;
  }
  collected_ = true;
}

void WatchedObjects::Sweep(Jni jni) {
  const std::lock_guard using_references(use_mutex_);
  if (!plain_references_) RecordFrees(jni);
  std::unique_lock lock(mutex_);
  const bool reuses = sees_every_pause_ && !reuse_stopped_;
  if (reuses && in_pause_) return;
  // The next cycles will need about as many as the last ones. Each pause has to scan them all.
  wanted_spares_ = reuses ? std::max(std::exchange(recent_frees_, 0), wanted_spares_ / 2) : 0;
  const std::deque<jweak> unwanted =
      spares_ > 2 * wanted_spares_ || !reuses ? RemoveSpares() : std::deque<jweak>();
  reusable_ = {0, reuses ? table_.size() : 0};
  may_reuse_ = reuses;
  lock.unlock();
  for (jweak weak : unwanted) jni.DeleteWeak(weak);
}

std::deque<jweak> WatchedObjects::RemoveSpares() {
  std::deque<jweak> removed;
  size_t kept = 0;
  // If memory runs out, the table is as it was.
  for (const Watched& watched : table_) {
    if (watched.is_spare() && ++kept > wanted_spares_) removed.push_back(watched.object);
  }
  kept = 0;
  std::erase_if(table_,
                [&](const Watched& each) { return each.is_spare() && ++kept > wanted_spares_; });
  spares_ = std::min(kept, wanted_spares_);
  if (untagged_.first < untagged_.end) untagged_ = {0, table_.size()};
  return removed;
}

void WatchedObjects::StopReuse() {
  const std::lock_guard lock(mutex_);
  reuse_stopped_ = true;
  reusable_ = {};
}

void WatchedObjects::Release(Jni jni) {
  StopReuse();
  Sweep(jni);
  const std::lock_guard using_references(use_mutex_);
  std::unique_lock lock(mutex_);
  const std::deque<Watched> alive = std::exchange(table_, {});
  untagged_ = {};
  lock.unlock();
  for (const Watched& watched : alive) jni.DeleteWeak(watched.object);
}

void WatchedObjects::RecordFrees(Jni jni) {
  const bool plain = plain_references_;
  std::vector<uint64_t> dead;
  dead.reserve(kFreesAtOnce);
  const auto record = [&] {
    recent_frees_ += dead.size();
    recorder_.EmitEach(RecordId::kObjectFree, dead);
    dead.clear();
  };
  const std::lock_guard lock(mutex_);
  spares_ = 0;
  for (Watched& watched : table_) {
    if (!watched.is_spare() && IsCleared(jni, watched.object, plain)) {
      dead.push_back(watched.id);
      watched.id = 0;
      if (dead.size() == kFreesAtOnce) record();
    }
    spares_ += watched.is_spare() ? 1 : 0;
  }
  record();
}

}  // namespace startrail
