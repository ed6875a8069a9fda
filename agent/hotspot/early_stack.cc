#include "agent/hotspot/early_stack.h"

#include <ucontext.h>

#include <array>

namespace startrail {
namespace {

// The interface that HotSpot exports for profilers, without a header.
struct CallFrame {
  jint offset;
  jmethodID method;
};
struct CallTrace {
  JNIEnv* jni;
  jint count;
  CallFrame* frames;
};
using GetCallTrace = void (*)(CallTrace*, jint, void*);

constexpr int kMaxFrames = 8;

}  // namespace

std::optional<jvmtiFrameInfo> EarlyFrame(const VmStructs& structs, JNIEnv* jni, int depth) {
  static const auto walk = reinterpret_cast<GetCallTrace>(structs.Symbol("AsyncGetCallTrace"));
  // The walk starts from the thread's last Java frame, so the context is only a formality.
  ucontext_t context{};
  if (walk == nullptr || depth >= kMaxFrames) return std::nullopt;
  std::array<CallFrame, kMaxFrames> frames{};
  CallTrace trace{jni, 0, frames.data()};
  walk(&trace, depth + 1, &context);
  if (trace.count <= depth || frames[depth].method == nullptr) return std::nullopt;
  return jvmtiFrameInfo{frames[depth].method, frames[depth].offset};
}

}  // namespace startrail
