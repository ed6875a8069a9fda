#include "agent/core/sites.h"

#include <string_view>

#include "agent/hotspot/stack/profiler_stack.h"
#include "classfile/opcodes.h"

namespace startrail {
namespace {

// The interpreter moves past a monitorenter before it waits for the lock; compiled code does not.
jlocation LockingLocation(std::string_view code, jlocation location) {
  const auto locks_at = [&](size_t offset) {
    return offset < code.size() && static_cast<Opcode>(code[offset]) == Opcode::kMonitorenter;
  };
  return !locks_at(location) && locks_at(location - 1) ? location - 1 : location;
}

}  // namespace

void Sites::GoLive(Jni jni) {
  const LocalFrame frame(jni);
  own_stack_ = OwnStack::Find(structs_, java_version_, jvmti_, jni);
  live_ = true;
}

bool Sites::can_walk() const {
  return !needs_method_ids() || structs_.Symbol(kProfilerWalk) != nullptr;
}

std::optional<OwnFrame> Sites::Read(Jni jni, int depth) const {
  return live_ && own_stack_ ? own_stack_->At(jni, depth) : std::nullopt;
}

std::optional<jvmtiFrameInfo> Sites::Ask(Jni jni, int depth) const {
  return live_ && !JvmtiMayWait() ? jvmti_.FrameAt(nullptr, depth)
                                  : ProfilerFrame(structs_, jni, depth);
}

Site Sites::At(Jni jni, int depth) {
  if (const std::optional<OwnFrame> frame = Read(jni, depth)) {
    return SiteOf(jni, classes_.MethodOf(jni, *frame), frame->location);
  }
  const std::optional<jvmtiFrameInfo> frame = Ask(jni, depth);
  return frame ? SiteOf(jni, *frame) : Site();
}

Site Sites::AtLock(Jni jni, Jvmti jvmti) {
  if (const std::optional<OwnFrame> frame = Read(jni, 0)) {
    return SiteOf(jni, classes_.MethodOf(jni, *frame),
                  LockingLocation(frame->method.code, frame->location));
  }
  std::optional<jvmtiFrameInfo> frame = Ask(jni, 0);
  if (!frame) return {};
  const std::vector<unsigned char> code = OrEmpty(jvmti.Bytecodes(frame->method));
  frame->location =
      LockingLocation({reinterpret_cast<const char*>(code.data()), code.size()}, frame->location);
  return SiteOf(jni, *frame);
}

jclass Sites::ClassAt(Jni jni, int depth) {
  if (const std::optional<OwnFrame> frame = Read(jni, depth)) {
    return static_cast<jclass>(jni.NewLocal(frame->type));
  }
  const std::optional<jvmtiFrameInfo> frame = Ask(jni, depth);
  return frame ? jvmti_.DeclaringClass(frame->method) : nullptr;
}

Site Sites::SiteOf(Jni jni, const jvmtiFrameInfo& frame) {
  return SiteOf(jni, classes_.MethodOf(jni, frame.method), frame.location);
}

Site Sites::SiteOf(Jni jni, const KnownMethod& method, jlocation location) {
  Site site{method.id, {}, location < 0, method.code != nullptr};
  if (method.code == nullptr) {
    site.position.offset = location < 0 ? 0 : location;
  } else if (const Position* position = method.code->Find(location)) {
    site.position = *position;
    if (position->token != 0 && threads_.Current().window.IsMuted(jni)) {
      site.position.token = 0;
    }
  }
  return site;
}

}  // namespace startrail
