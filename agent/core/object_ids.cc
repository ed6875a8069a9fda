#include "agent/core/object_ids.h"

namespace startrail {

ObjectId ObjectIds::Of(jobject object) {
  if (const std::optional<jlong> tag = jvmti_.Tag(object); tag != 0) return OfTag(tag.value_or(0));
  if (defers_tags_) watched_->TagAll(CurrentJni(vm_), jvmti_);
  const std::lock_guard lock(first_sight_);
  if (const std::optional<jlong> tag = jvmti_.Tag(object); tag != 0) return OfTag(tag.value_or(0));
  const ObjectId id = Next();
  return jvmti_.SetTag(object, static_cast<jlong>(id)) ? id : ObjectId::kNone;
}

ObjectId ObjectIds::Adopt(Jni jni, jobject object, ObjectId id) {
  const jlong tag = defers_tags_ || id != ObjectId::kNone ? 0 : jvmti_.Tag(object).value_or(0);
  if ((tag & kAllocationSeen) != 0) return OfTag(tag);
  if (id == ObjectId::kNone) id = tag == 0 ? Next() : OfTag(tag);
  const bool tagged =
      !defers_tags_ && jvmti_.SetTag(object, static_cast<jlong>(id) | kAllocationSeen);
  if (watched_ != nullptr) watched_->Watch(jni, object, id, tagged);
  return id;
}

}  // namespace startrail
