// Records the allocations that the flow cannot hold: those with ids, and nested arrays.
#pragma once

#include "agent/core/class_memo.h"
#include "agent/core/session.h"
#include "agent/runtime/class_facts.h"

namespace startrail {

class SlowAllocations {
 public:
  SlowAllocations(Session& session, ClassFacts& facts, bool with_ids)
      : session_(session), facts_(facts), with_ids_(with_ids) {}

  // An object that cannot be touched yet. It is adopted when it reaches Object's constructor.
  ObjectId Expect(ThreadState& thread, ClassId class_id);
  void Constructing(Jni jni, ThreadState& thread, jobject object, ClassId class_id);
  // Gives up on the expected objects from the `kept`th on: their constructors will never run.
  void Abandon(ThreadState& thread, size_t kept);

  void RecordInstance(Jni jni, ThreadState& thread, jclass type, ClassId class_id, ObjectId id,
                      const Site& site);
  void RecordObject(Jni jni, ThreadState& thread, jobject object, ClassId class_id,
                    const Site& site);
  void RecordArray(Jni jni, ThreadState& thread, jobject array, ClassId class_id, jint length,
                   const Site& site);
  void RecordArrays(Jni jni, ThreadState& thread, jobject array, const Site& site);

 private:
  Session& session_;
  ClassFacts& facts_;

  bool with_ids_;
  ClassMemo instance_sizes_;
  ClassMemo array_flags_;
  ClassMemo added_bytes_;
  ClassMemo element_kinds_;
};

}  // namespace startrail
