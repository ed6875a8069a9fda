// Gives objects ids. An id is a JVMTI tag, so it keeps nothing alive and survives moves.
#pragma once

#include <atomic>
#include <mutex>

#include "agent/core/watched_objects.h"
#include "agent/jvm/jvmti.h"
#include "proto/records/ids.h"

namespace startrail {

class ObjectIds {
 public:
  // Set in the tag of an adopted object.
  static constexpr jlong kAllocationSeen = jlong{1} << 62;

  // The environment's tags are used for nothing else. If `watched` is given, it is told of adopted
  // objects. With `defers_tags`, those are tagged only once some event needs to find an object's
  // id, as a tag costs several times as much as watching.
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
  ObjectId Of(jobject object) {
    if (are_hashes()) return TagWithHash(object);
    if (const std::optional<jlong> tag = jvmti_.Tag(object); tag != 0)
      return OfTag(tag.value_or(0));
    if (defers_tags_) watched_->TagAll(CurrentJni(vm_), jvmti_);
    const std::lock_guard lock(first_sight_);
    if (const std::optional<jlong> tag = jvmti_.Tag(object); tag != 0)
      return OfTag(tag.value_or(0));
    const ObjectId id = Next();
    return jvmti_.SetTag(object, static_cast<jlong>(id)) ? id : ObjectId::kNone;
  }
  // For a new object that no other thread can see yet. It keeps an id that it has.
  ObjectId Adopt(Jni jni, jobject object, ObjectId id = ObjectId::kNone) {
    const jlong tag = defers_tags_ || id != ObjectId::kNone ? 0 : jvmti_.Tag(object).value_or(0);
    if ((tag & kAllocationSeen) != 0) return OfTag(tag);
    if (id == ObjectId::kNone)
      id = are_hashes() ? TagWithHash(object) : tag == 0 ? Next() : OfTag(tag);
    const bool tagged =
        !defers_tags_ && jvmti_.SetTag(object, static_cast<jlong>(id) | kAllocationSeen);
    if (watched_ != nullptr) watched_->Watch(jni, object, id, tagged);
    return id;
  }

 private:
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
  std::atomic<uint64_t> last_ = 0;
  std::atomic<uint64_t>* next_hash_ = nullptr;
  std::mutex first_sight_;
};

}  // namespace startrail
