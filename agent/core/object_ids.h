// Gives objects ids. An id is a JVMTI tag, so it keeps nothing alive and survives moves.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

#include "proto/ids.h"

namespace startrail {

class ObjectIds {
 public:
  // Set in the tag of an adopted object, whose ObjectFree the JVM is to report.
  static constexpr jlong kAllocationSeen = jlong{1} << 62;

  // The environment's tags are used for nothing else.
  explicit ObjectIds(jvmtiEnv* jvmti) : jvmti_(jvmti) {}

  static ObjectId OfTag(jlong tag) { return static_cast<ObjectId>(tag & ~kAllocationSeen); }

  jvmtiEnv* jvmti() const { return jvmti_; }
  // An id for an object that cannot be tagged yet.
  ObjectId Next() { return static_cast<ObjectId>(++last_); }
  // Assigns an id on first sight. Null has none.
  ObjectId Of(jobject object);
  // For an object that no other thread can see yet. It keeps an id that it has.
  ObjectId Adopt(jobject object, ObjectId id = ObjectId::kNone);
  // For an object whose death the caller records itself. It may have died already.
  void Tag(jweak object, ObjectId id) { jvmti_->SetTag(object, static_cast<jlong>(id)); }

  // Whoever gives objects ids without tagging them at once sets this, to tag them all.
  std::function<void()> tag_deferred;

 private:
  jvmtiEnv* jvmti_;
  std::atomic<uint64_t> last_ = 0;
  std::mutex first_sight_;
};

}  // namespace startrail
