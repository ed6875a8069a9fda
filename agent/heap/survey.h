// What a dump finds out before it walks the heap, as no JVMTI function can be called during a walk.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "agent/core/object_ids.h"
#include "agent/heap/declared_fields.h"
#include "agent/jvm/jvmti.h"
#include "proto/heap_dump.h"

namespace startrail {

// Enough local references for every loaded class, as far as -Xcheck:jni lets one ask.
inline constexpr jint kManyLocals = 65536;

struct SurveyedClass {
  std::string name;
  bool permanent = false;  // it cannot be unloaded
  // The fields of its Class object, which a walk does not report.
  ObjectId loader = ObjectId::kNone;
  std::vector<StaticField> own_fields = {};
};

struct SurveyedThread {
  ObjectId object;
  std::string name;
  std::vector<jvmtiFrameInfo> frames = {};
  // Classes that nothing but one of these frames may be keeping alive.
  absl::flat_hash_map<ObjectId, uint32_t> depth_of_class = {};
};

// Gives every class and thread an id. Lives on the thread that walks, until the walk is over.
class Survey {
 public:
  Survey(Jni jni, ObjectIds& ids);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;
  ~Survey();

  ObjectId class_class() const { return class_class_; }
  const absl::flat_hash_map<ObjectId, SurveyedClass>& classes() const { return classes_; }
  const std::vector<SurveyedThread>& threads() const { return threads_; }
  bool IsPrimitiveArray(ObjectId type) const { return primitive_arrays_.contains(type); }
  // Of an instance of the class.
  uint64_t AddedBytes(ObjectId type) const {
    const auto found = added_bytes_.find(type);
    return found == added_bytes_.end() ? 0 : found->second;
  }
  // The agent's own threads and classes, which a dump leaves out.
  bool IsAgents(ObjectId id) const { return agents_.contains(id); }
  // Objects that a walk might miss. The survey holds one JNI global reference to each.
  const absl::flat_hash_map<ObjectId, jobject>& pinned() const { return pinned_; }

 private:
  bool AddClass(jclass type);
  void AddThread(jthread thread);
  absl::flat_hash_set<ObjectId> FindLiveClasses(jclass class_class);
  void AddOwnFields(jclass type, const std::vector<DeclaredField>& fields, SurveyedClass& surveyed);
  ObjectId Pin(jobject object);

  Jni jni_;
  ObjectIds& ids_;
  Jvmti jvmti_;
  ObjectId class_class_ = ObjectId::kNone;
  absl::flat_hash_map<ObjectId, SurveyedClass> classes_;
  std::vector<SurveyedThread> threads_;
  absl::flat_hash_set<ObjectId> primitive_arrays_;
  absl::flat_hash_map<ObjectId, uint64_t> added_bytes_;
  absl::flat_hash_set<ObjectId> agents_;
  absl::flat_hash_map<ObjectId, jobject> pinned_;
};

}  // namespace startrail
