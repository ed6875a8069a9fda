#include "agent/core/sites.h"

#include <string_view>

#include "agent/core/jvm_handles.h"
#include "agent/hotspot/early_stack.h"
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

void Sites::GoLive(JNIEnv* jni, int java_version) {
  const LocalFrame frame(jni);
  own_stack_ = OwnStack::Find(structs_, java_version, jvmti_, jni);
  live_ = true;
}

std::optional<OwnFrame> Sites::Read(JNIEnv* jni, int depth) const {
  return live_ && own_stack_ ? own_stack_->At(jni, depth) : std::nullopt;
}

std::optional<jvmtiFrameInfo> Sites::Ask(JNIEnv* jni, int depth) const {
  jvmtiFrameInfo frame{};
  if (jvmti_->GetFrameLocation(nullptr, depth, &frame.method, &frame.location) ==
      JVMTI_ERROR_NONE) {
    return frame;
  }
  return live_ ? std::nullopt : EarlyFrame(structs_, jni, depth);
}

Site Sites::At(JNIEnv* jni, int depth) {
  if (const std::optional<OwnFrame> frame = Read(jni, depth)) {
    return SiteOf(jni, classes_.MethodOf(jni, *frame), frame->location);
  }
  const std::optional<jvmtiFrameInfo> frame = Ask(jni, depth);
  return frame ? SiteOf(jni, *frame) : Site();
}

Site Sites::AtLock(JNIEnv* jni, jvmtiEnv* jvmti) {
  if (const std::optional<OwnFrame> frame = Read(jni, 0)) {
    return SiteOf(jni, classes_.MethodOf(jni, *frame),
                  LockingLocation(frame->method.code, frame->location));
  }
  std::optional<jvmtiFrameInfo> frame = Ask(jni, 0);
  if (!frame) return {};
  JvmtiMemory<unsigned char> code(jvmti);
  if (frame->location > 0) jvmti->GetBytecodes(frame->method, code.count_out(), code.out());
  frame->location = LockingLocation(
      {reinterpret_cast<const char*>(code.get()), code.items().size()}, frame->location);
  return SiteOf(jni, *frame);
}

jclass Sites::ClassAt(JNIEnv* jni, int depth) {
  if (const std::optional<OwnFrame> frame = Read(jni, depth)) {
    return static_cast<jclass>(jni->NewLocalRef(frame->type));
  }
  jclass type = nullptr;
  if (const auto frame = Ask(jni, depth)) jvmti_->GetMethodDeclaringClass(frame->method, &type);
  return type;
}

Site Sites::SiteOf(JNIEnv* jni, const jvmtiFrameInfo& frame) {
  Site site = SiteOf(jni, classes_.MethodOf(jni, frame.method), frame.location);
  if (frame.location < 0) site.native_method = frame.method;
  return site;
}

Site Sites::SiteOf(JNIEnv* jni, const KnownMethod& method, jlocation location) {
  Site site{method.id, {}, nullptr, method.code != nullptr};
  if (method.code == nullptr) {
    site.position.offset = location < 0 ? 0 : location;
  } else if (const Position* position = method.code->Find(location)) {
    site.position = *position;
    if (position->token != 0 && threads_.ProbesAreOff(jni, threads_.Current())) {
      site.position.token = 0;
    }
  }
  return site;
}

}  // namespace startrail
