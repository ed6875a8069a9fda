// Takes the stacks of all platform threads, and writes them as the program would have them
// untraced.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/jvm/jvmti.h"

namespace startrail {

class Session;

struct ThreadStack {
  jthread thread = nullptr;  // a local reference
  jint state = 0;
  std::vector<jvmtiFrameInfo> frames;  // the innermost first
  std::string label;                   // its name in quotes, and its id in the trace
  bool covered = false;                // by the spec's scope
};

// Leaves out the agent's own threads.
std::vector<ThreadStack> TakeThreadStacks(Session& session, Jvmti jvmti, Jni jni);

// A line for the thread, and one for each of its frames.
std::string DescribeStack(Session& session, Jvmti jvmti, Jni jni, const ThreadStack& stack);

// Escapes what would let a name from the program pass for more of the dump.
std::string DumpText(std::string_view name);

}  // namespace startrail
