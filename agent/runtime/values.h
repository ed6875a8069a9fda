// Records arguments, results and messages. It only reads fields, so none of the program's code
// runs.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "agent/core/class_memo.h"
#include "agent/core/session.h"
#include "proto/records/java_values.h"

namespace startrail {

class Values {
 public:
  explicit Values(Session& session) : session_(session), on_(!session.spec().values.empty()) {}

  // Tells the probes where the fields are that they read for themselves.
  void GoLive(Jni jni, jclass probes);
  // For those values that StartrailProbes.values could not stage.
  void Record(Jni jni, jobject first, jlong first_bits, jobject second, jlong second_bits,
              jobject third, jlong third_bits, jint kinds, jint method);
  void RecordMessage(Jni jni, ThreadState& thread, jobject exception);

 private:
  char* PutObject(Jni jni, char* out, jobject object, ClassId class_id);
  char KindOf(Jni jni, jobject object) const;

  Session& session_;
  const bool on_;
  std::atomic<bool> can_stage_ = false;
  ClassMemo kinds_;
};

}  // namespace startrail
