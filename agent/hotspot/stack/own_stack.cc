#include "agent/hotspot/stack/own_stack.h"

#include "agent/hotspot/stack/frame_layout.h"
#include "agent/hotspot/vm/java_thread.h"
#include "agent/hotspot/vm/tested_releases.h"

namespace startrail {
namespace {

#if defined(__x86_64__)
constexpr bool kKnownFrameLayout = true;
#else
constexpr bool kKnownFrameLayout = false;
#endif

constexpr uintptr_t kReferenceTagBits = 3;

}  // namespace

OwnStack::OwnStack(Navigator& navigator, int java_version)
    : code_(navigator, java_version),
      methods_(navigator),
      call_stub_return_(navigator.Static<Address>("StubRoutines", "_call_stub_return_address")),
      thread_anchor_(navigator.Offset({"JavaThread"}, "_anchor")),
      call_anchor_(navigator.Offset({"JavaCallWrapper"}, "_anchor")),
      anchor_sp_(navigator.Offset({"JavaFrameAnchor"}, "_last_Java_sp")),
      anchor_fp_(navigator.Offset({"JavaFrameAnchor"}, "_last_Java_fp")),
      anchor_pc_(navigator.Offset({"JavaFrameAnchor"}, "_last_Java_pc")) {}

std::optional<OwnStack> OwnStack::Find(const VmStructs& structs, int java_version, Jvmti jvmti,
                                       Jni jni) {
  if (!kKnownFrameLayout || !IsTested(java_version)) return std::nullopt;
  Navigator navigator(structs);
  // -Xcheck:jni would refuse the references to classes, and code compiled ahead of time by JDK 11
  // has tables of its own kind.
  if (navigator.Flag("CheckJNICalls") || navigator.Flag("UseAOT")) return std::nullopt;
  OwnStack stack(navigator, java_version);
  const std::optional<int64_t> jni_in_thread = JniOffsetInThread(jvmti, jni);
  if (navigator.failed() || !jni_in_thread) return std::nullopt;
  stack.jni_in_thread_ = *jni_in_thread;
  jobject global = jni.NewGlobal(jvmti.CurrentThread());
  if (global == nullptr) return std::nullopt;
  stack.global_reference_tag_ = reinterpret_cast<uintptr_t>(global) & kReferenceTagBits;
  jni.DeleteGlobal(global);
  return stack;
}

OwnStack::Registers OwnStack::LastJavaFrame(Address anchor) const {
  Registers frame{ReadAt<const Address*>(anchor, anchor_sp_),
                  ReadAt<const Address*>(anchor, anchor_fp_), ReadAt<Address>(anchor, anchor_pc_)};
  if (frame.sp != nullptr && frame.pc == nullptr) frame.pc = frame.sp[frame_slot::kPushedPc];
  return frame;
}

std::optional<OwnFrame> OwnStack::At(Jni jni, int depth) const {
  using enum CodeCache::Kind;
  const Address thread = static_cast<Address>(jni.address()) - jni_in_thread_;
  Registers frame = LastJavaFrame(thread + thread_anchor_);
  for (int passed = 0; frame.sp != nullptr;) {
    if (frame.pc == call_stub_return_) {
      frame = LastJavaFrame(frame.fp[frame_slot::kCallWrapper] + call_anchor_);
      continue;
    }
    const CodeCache::Blob blob = code_.Find(frame.pc);
    if (blob.kind == kInterpreter) {
      if (frame.fp == nullptr) break;
      if (passed++ == depth) {
        const Address method = frame.fp[frame_slot::kMethod];
        return Describe(method,
                        frame.fp[frame_slot::kInstruction] - methods_.CodeOf(method).data());
      }
      frame = {AsWords(frame.fp[frame_slot::kCallersSp]), AsWords(frame.fp[frame_slot::kCallersFp]),
               frame.fp[frame_slot::kReturnAddress]};
      continue;
    }
    if (blob.kind == kCompiled) {
      std::optional<CodeCache::Scope> scope = code_.InnermostScope(blob, frame.pc, frame.sp);
      if (!scope) break;
      for (;; scope = code_.ScopeAt(blob, scope->caller)) {
        if (passed++ == depth) return Describe(scope->method, scope->offset);
        if (scope->caller == 0) break;
      }
    }
    if (blob.kind == kNativeWrapper) {
      if (passed == depth) return Describe(code_.MethodOf(blob), 0);
      // Any but the top one could be the start of a virtual thread, whose frame is not like the
      // others.
      if (passed++ != 0) break;
    }
    if (blob.frame_words <= 0) break;
    const Address* sp = frame.sp + blob.frame_words;
    frame = {sp, AsWords(sp[frame_slot::kPushedFp]), sp[frame_slot::kPushedPc]};
  }
  return std::nullopt;
}

std::optional<OwnFrame> OwnStack::Describe(Address method, int64_t offset) const {
  if (method == nullptr) return std::nullopt;
  const RunningMethod running = methods_.Read(method);
  if (running.code.empty()) {
    offset = -1;
  } else if (offset < 0 || offset >= std::ssize(running.code)) {
    return std::nullopt;
  }
  // The JVM reads that slot as it reads a global reference's, with the collector's barriers.
  const Address reference = methods_.ClassSlotOf(method) + global_reference_tag_;
  return OwnFrame{reinterpret_cast<jclass>(const_cast<char*>(reference)), running, offset};
}

}  // namespace startrail
