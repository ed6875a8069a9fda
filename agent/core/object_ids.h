// Gives objects ids. An id is a JVMTI tag, so it keeps nothing alive and survives moves.
#pragma once

#include <atomic>
#include <mutex>

#include "agent/core/class_memo.h"
#include "agent/core/watched_objects.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jvmti.h"
#include "proto/records/ids.h"

namespace startrail {

class ObjectIds {
 public:
  // Set in the tag of an adopted object.
  static constexpr jlong kAllocationSeen = jlong{1} << 62;

  // The environment's tags are used for nothing else. If `watched` is given, it is told of adopted
  // objects. With `defers_tags`, those are tagged only once some event needs to find an object's
  // id, as a tag costs several times as much as watching. Threads are tagged at once, as the start
  // of each names it.
  ObjectIds(JavaVM* vm, Jvmti jvmti, WatchedObjects* watched, bool defers_tags)
      : vm_(vm), jvmti_(jvmti), watched_(watched), defers_tags_(defers_tags) {}

  // From now on ids are those of the object graph, which are identity hashes.
  void UseHashes(std::atomic<uint64_t>& next_id) { next_hash_ = &next_id; }
  bool are_hashes() const { return next_hash_ != nullptr; }

  static ObjectId OfTag(jlong tag) { return static_cast<ObjectId>(tag & ~kAllocationSeen); }
  Jvmti jvmti() const { return jvmti_; }

  // An id for an object that cannot be tagged yet.
  ObjectId Next() { return static_cast<ObjectId>(are_hashes() ? (*next_hash_)++ : ++last_); }
  // Assigns an id on first sight. Null has none, and nothing has once the JVM has ended.
  ObjectId Of(jobject object) { return Find(object, defers_tags_); }
  ObjectId OfThread(jthread thread) { return Find(thread, /*may_be_deferred=*/false); }
  // For a new object that no other thread can see yet. It keeps an id that it has.
  ObjectId Adopt(Jni jni, jobject object, ClassId class_id, ObjectId id = ObjectId::kNone) {
    const auto is_thread = [&] { return jni.IsInstance(object, kThreadClass.Get(jni)); };
    const bool defers = defers_tags_ && thread_classes_.Get(class_id, is_thread) == 0;
    const jlong tag = defers || id != ObjectId::kNone ? 0 : jvmti_.Tag(object).value_or(0);
    if ((tag & kAllocationSeen) != 0) return OfTag(tag);
    if (id == ObjectId::kNone)
      id = are_hashes() ? TagWithHash(object) : tag == 0 ? Next() : OfTag(tag);
    const bool tagged = !defers && jvmti_.SetTag(object, static_cast<jlong>(id) | kAllocationSeen);
    if (watched_ != nullptr) watched_->Watch(jni, object, id, tagged);
    return id;
  }

 private:
  ObjectId Find(jobject object, bool may_be_deferred) {
    if (are_hashes()) return TagWithHash(object);
    if (const std::optional<jlong> tag = jvmti_.Tag(object); tag != 0)
      return OfTag(tag.value_or(0));
    if (may_be_deferred) watched_->TagAll(CurrentJni(vm_), jvmti_);
    const std::lock_guard lock(first_sight_);
    if (const std::optional<jlong> tag = jvmti_.Tag(object); tag != 0)
      return OfTag(tag.value_or(0));
    const ObjectId id = Next();
    return jvmti_.SetTag(object, static_cast<jlong>(id)) ? id : ObjectId::kNone;
  }

  // One that was adopted before the graph began has another tag until now.
  ObjectId TagWithHash(jobject object) {
    const jlong hash = object == nullptr ? 0 : jvmti_.HashCode(object).value_or(0);
    const jlong tag = hash == 0 ? 0 : jvmti_.Tag(object).value_or(0);
    const bool has_it = (tag & ~kAllocationSeen) == hash;
    return has_it || jvmti_.SetTag(object, hash | (tag & kAllocationSeen)) ? OfTag(hash)
                                                                           : ObjectId::kNone;
  }

  JavaVM* vm_;
  Jvmti jvmti_;
  WatchedObjects* watched_;
  bool defers_tags_;
  ClassMemo thread_classes_;
  std::atomic<uint64_t> last_ = 0;
  std::atomic<uint64_t>* next_hash_ = nullptr;
  std::mutex first_sight_;
};

}  // namespace startrail
