// Records where each exception is thrown and caught, and tells the writer of the throws that an
// edge of the spec's window counts.
#pragma once

#include <optional>

#include "agent/core/session.h"
#include "agent/runtime/values.h"

namespace startrail {

// An exception has come to a handler, or is leaving a frame.
struct ExceptionReport {
  jobject exception;
  ClassId class_id;
  MethodId method;  // kNone if `position` tells
  Token position;   // or in a method without paths, any token of it
  bool is_position_recorded;
  uint16_t offset;  // at which the frame stood, in a method without paths
  std::optional<uint16_t> handler;
};

class Exceptions {
 public:
  Exceptions(Session& session, Values& values);

  void Record(Jni jni, ThreadState& thread, const ExceptionReport& report);

 private:
  EdgeSet EdgesOf(Jni jni, jobject exception) const;

  Session& session_;
  Values& values_;
  const bool has_paths_;
  const bool throw_names_object_;
  const bool catch_names_object_;
};

}  // namespace startrail
