// Tells the writer of each throw that an edge of the spec's window counts.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "agent/core/session.h"

namespace startrail {

class ThrowWatch {
 public:
  explicit ThrowWatch(Session& session) : session_(session) {}

  // The thread's log must reach up to the throw.
  void OnThrow(Jni jni, ThreadState& thread, jobject exception);

 private:
  EdgeSet EdgesOf(Jni jni, jobject exception) const;
  bool IsNew(Jni jni, jobject exception);

  Session& session_;
  std::mutex mutex_;
  std::array<jweak, 64> recent_{};  // a rethrow of one of these is no new throw
  size_t count_ = 0;
};

}  // namespace startrail
