#include "agent/hotspot/stack/stack_switch.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "agent/hotspot/vm/java_thread.h"
#include "agent/hotspot/vm/navigator.h"
#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {

// Calls the function with the stack pointer at `top`. Debuggers can unwind through it.
extern "C" void StartrailCallOnStack(void* argument, void (*function)(void*), void* top);

namespace {

#if defined(__x86_64__)
constexpr bool kCanSwitchStacks = true;
asm(R"(.pushsection .text
  .hidden StartrailCallOnStack
  .type StartrailCallOnStack, @function
StartrailCallOnStack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .popsection)");
#elif defined(__aarch64__)
constexpr bool kCanSwitchStacks = true;
asm(R"(.pushsection .text
  .balign 4
  .hidden StartrailCallOnStack
  .type StartrailCallOnStack, %function
StartrailCallOnStack:
  .cfi_startproc
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
  ret
  .cfi_endproc
  .popsection)");
#else
constexpr bool kCanSwitchStacks = false;
#endif

constexpr size_t kWord = sizeof(uintptr_t);

// A zone's flag counts pages of 4 KB, whatever the system's are.
size_t ZoneBytes(const VmFlags& flags, const char* name) {
  const size_t page = getpagesize();
  return (flags.GetSmallNumber(name).value_or(0) * size_t{4096} + page - 1) / page * page;
}

// Native libraries ask glibc for their stack too. Its record of a thread lies at the stack's top,
// and has the start and the size of the mapping side by side. Null for the process's first thread.
uintptr_t* FindLibcBounds(uintptr_t end, uintptr_t top) {
  const uintptr_t self = pthread_self();
  if (self < end || self >= top) return nullptr;
  const std::span record(reinterpret_cast<uintptr_t*>(self), (top - self) / kWord);
  const auto found = std::ranges::adjacent_find(record, [&](uintptr_t start, uintptr_t size) {
    return start != 0 && start <= end && start > size && start + size == top;
  });
  return found == record.end() ? nullptr : &*found;
}

}  // namespace

std::optional<StackSwitch> StackSwitch::Find(const VmStructs& structs, Jvmti jvmti, Jni jni) {
  Navigator navigator(structs);
  StackSwitch found;
  found.top_word_ = navigator.Offset({"JavaThread", "Thread"}, "_stack_base") / kWord;
  found.size_word_ = navigator.Offset({"JavaThread", "Thread"}, "_stack_size") / kWord;
  found.last_java_sp_word_ = (navigator.Offset({"JavaThread"}, "_anchor") +
                              navigator.Offset({"JavaFrameAnchor"}, "_last_Java_sp")) /
                             kWord;

  const size_t words = navigator.Size("JavaThread") / kWord;
  const std::optional<int64_t> jni_in_thread = JniOffsetInThread(jvmti, jni);
  if (!kCanSwitchStacks || navigator.failed() || !jni_in_thread) return std::nullopt;
  found.jni_in_thread_ = *jni_in_thread;

  const VmFlags flags(structs);
  for (const char* zone : {"StackRedPages", "StackYellowPages", "StackReservedPages"})
    found.guard_bytes_ += ZoneBytes(flags, zone);
  const size_t zones = found.guard_bytes_ + ZoneBytes(flags, "StackShadowPages");
  const uintptr_t* record = found.RecordOf(jni);
  const uintptr_t top = record[found.top_word_];
  const uintptr_t end = top - record[found.size_word_];
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  for (size_t word = 0; word < words; ++word) {
    const uintptr_t value = record[word];
    if (value >= end && value <= end + zones) {
      found.bounds_.push_back({word, value - end});
    } else if (value == top || (value > end && value < here)) {
      // What points below this frame is stale, or is the mark of how deep the stack has been.
      found.bounds_.push_back({word, std::nullopt});
    }
  }
  const bool has_limit =
      std::ranges::any_of(found.bounds_, [](const Bound& bound) { return bound.above_end > 0; });
  return has_limit ? std::optional(std::move(found)) : std::nullopt;
}

uintptr_t* StackSwitch::RecordOf(Jni jni) const {
  return reinterpret_cast<uintptr_t*>(static_cast<char*>(jni.address()) - jni_in_thread_);
}

size_t StackSwitch::StackSize(Jni jni) const { return RecordOf(jni)[size_word_]; }

bool StackSwitch::HasJavaFrames(Jni jni) const { return RecordOf(jni)[last_java_sp_word_] != 0; }

void StackSwitch::Run(Jni jni, std::span<char> stack, absl::FunctionRef<void()> action) const {
  uintptr_t* record = RecordOf(jni);
  const auto end = reinterpret_cast<uintptr_t>(stack.data());
  const uintptr_t top = end + stack.size();
  absl::InlinedVector<std::pair<uintptr_t*, uintptr_t>, 16> others;
  for (const auto& [word, above_end] : bounds_)
    others.emplace_back(&record[word], above_end ? end + *above_end : top);
  const uintptr_t old_end = record[top_word_] - record[size_word_];
  if (uintptr_t* libc = FindLibcBounds(old_end, record[top_word_])) {
    const uintptr_t start = end - (old_end - libc[0]);
    others.insert(others.end(), {{&libc[0], start}, {&libc[1], top - start}});
  }
  uintptr_t other_size = stack.size();
  // Other threads ask whose stack an address is in, and must never see a mix of the two.
  const auto exchange = [&] {
    const uintptr_t size = std::atomic_ref(record[size_word_]).exchange(0);
    for (auto& [place, value] : others) std::swap(*place, value);
    std::atomic_ref(record[size_word_]).store(std::exchange(other_size, size));
  };
  exchange();
  if constexpr (kCanSwitchStacks) {
    StartrailCallOnStack(
        &action, [](void* call) { (*static_cast<decltype(action)*>(call))(); },
        stack.data() + stack.size());
  }
  exchange();
}

}  // namespace startrail
