#include "agent/core/object_ids.h"

namespace startrail {

ObjectId ObjectIds::Of(jobject object) {
  jlong tag = 0;
  if (object == nullptr || jvmti_->GetTag(object, &tag) != JVMTI_ERROR_NONE || tag != 0) {
    return OfTag(tag);
  }
  if (tag_deferred) tag_deferred();
  const std::lock_guard lock(first_sight_);
  jvmti_->GetTag(object, &tag);
  if (tag == 0) {
    tag = static_cast<jlong>(Next());
    jvmti_->SetTag(object, tag);
  }
  return OfTag(tag);
}

ObjectId ObjectIds::Adopt(jobject object, ObjectId id) {
  if (id == ObjectId::kNone) {
    jlong tag = 0;
    jvmti_->GetTag(object, &tag);
    id = tag == 0 ? Next() : OfTag(tag);
  }
  jvmti_->SetTag(object, static_cast<jlong>(id) | kAllocationSeen);
  return id;
}

}  // namespace startrail
