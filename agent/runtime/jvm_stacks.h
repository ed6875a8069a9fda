// Asks the JVM for stacks, and gives them as a decoder would have them that had seen every word.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agent/core/session.h"
#include "agent/runtime/foreign_frames.h"
#include "proto/flow/chunk.h"

namespace startrail {

class JvmStacks {
 public:
  JvmStacks(Session& session, ForeignFrames& frames) : session_(session), frames_(frames) {}

  // As it is just before the thread logs `next_word`, which may be 0.
  std::vector<Frame> OfCurrentThread(Jni jni, uint32_t next_word);
  // Of the platform threads in the scope. These are exact for threads that wait.
  std::vector<Checkpoint> OfAllThreads(Jni jni);

 private:
  // The JVM's frames are from the top down.
  std::vector<Frame> Translate(Jni jni, std::span<const jvmtiFrameInfo> frames, uint32_t next_word);

  Session& session_;
  ForeignFrames& frames_;
};

}  // namespace startrail
