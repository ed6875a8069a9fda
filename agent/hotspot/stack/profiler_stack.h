// Walks the current thread's stack as a profiler does. Unlike JVMTI's walk, that works while the
// JVM is starting, and waits for no other thread.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <optional>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

inline constexpr const char* kProfilerWalk = "AsyncGetCallTrace";

// The frame `depth` below the top. Its method's JNI id must exist already.
inline std::optional<jvmtiFrameInfo> ProfilerFrame(const VmStructs& structs, Jni jni, int depth) {
  // The interface that HotSpot exports for profilers, without a header.
  struct CallFrame {
    jint offset;
    jmethodID method;
  };
  struct CallTrace {
    Jni jni;
    jint count;
    CallFrame* frames;
  };
  using GetCallTrace = void (*)(CallTrace*, jint, void*);

  constexpr int kMaxFrames = 8;
  // Two values of `count` that say that another try may succeed.
  constexpr jint kCollecting = -2;
  constexpr jint kAtSafepoint = -10;
  constexpr int kMaxTries = 1000;

  static const auto walk = reinterpret_cast<GetCallTrace>(structs.Symbol(kProfilerWalk));
  // The walk starts from the thread's last Java frame, so the context is only a formality.
  ucontext_t context{};
  if (walk == nullptr || depth >= kMaxFrames) return std::nullopt;
  std::array<CallFrame, kMaxFrames> frames{};
  CallTrace trace{jni, 0, frames.data()};
  for (int tries = 0; tries < kMaxTries; ++tries) {
    walk(&trace, depth + 1, &context);
    if (trace.count != kCollecting && trace.count != kAtSafepoint) break;
    jni.SatisfyJniCheck();  // like any call into the JVM, it waits for the pause to end
  }
  if (trace.count <= depth || frames[depth].method == nullptr) return std::nullopt;
  return jvmtiFrameInfo{frames[depth].method, std::max(frames[depth].offset, -1)};
}

}  // namespace startrail
