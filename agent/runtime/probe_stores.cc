#include "agent/runtime/probe_stores.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/runtime/guard_faults.h"
#include "agent/runtime/native_methods.h"
#include "agent/runtime/probes_class.h"
#include "base/resource_limits.h"

namespace startrail {
namespace {

#if defined(__x86_64__)
constexpr bool kHasWeakOrder = false;
#else
constexpr bool kHasWeakOrder = true;
#endif

// As in StartrailProbes.java.
enum class Stores : int8_t { kFiltered = -1, kUnchecked = 1, kChecked, kCounted, kPaused };

void SetStores(Jni jni, Stores stores, int pauses = 0) {
  jclass probes = kProbesBootClass.Get(jni);
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "stores", "I"),
                     static_cast<jint>(stores) + pauses);
}

}  // namespace

void ProbeStores::Choose(const ProbeSelection& selection) {
  // A handler is not worth its risks where probes store no word.
  if (!selection.calls && !selection.allocations && session_.spec().window.IsWholeRun()) return;
  absl::Status status = absl::CancelledError("asked for");
  starts_paused_ = selection.starts_paused;
  if (starts_paused_) {
    // A thread's first word must come to native code, which can ask the JVM for the stack.
    status = absl::CancelledError("the window starts late");
  } else if (!session_.options().checks_limits) {
    status = NeedsOnlyCounters(session_.spec().schema, session_.spec().window)
                 ? session_.recorder().counters().Reserve()
                 : PrepareRings();
  }
  unchecked_ = status.ok();
  if (unchecked_) {
    session_.on_thread_start = [this](Jni jni, jthread thread) { OnThreadStart(jni, thread); };
  } else {
    session_.recorder().rings().StopRequiring();
    NoteChecked(std::string(status.message()));
  }
}

absl::Status ProbeStores::PrepareRings() {
  // The first prints a warning about our handler. With the second, a library may call the JVM's
  // handler and skip ours. The others bring instructions that ours cannot read.
  for (const char* flag :
       {"CheckJNICalls", "AllowUserSignalHandlers", "UseJVMCICompiler", "UseAPX"}) {
    if (VmFlags(session_.structs()).GetBool(flag) == true) {
      return absl::FailedPreconditionError(absl::StrCat(flag, " is on"));
    }
  }
  Rings& rings = session_.recorder().rings();
  const absl::Status reserved = rings.Reserve();
  absl::Status status = reserved.ok() ? CatchGuardFaults(rings, &OnGuardStore) : reserved;
  passes_stack_limit_ =
      status.ok() && StackBangs::Find(session_.structs(), session_.java_version());
  return status;
}

void ProbeStores::GoLive(Jni jni, bool paused) {
  if (passes_stack_limit_) {
    if (auto bangs = StackBangs::Find(session_.structs(), session_.java_version()))
      LetProbesPassStackLimit(*std::move(bangs));
  }
  jclass probes = kProbesBootClass.Get(jni);
  jclass unsafe = kUnsafeClass.Get(jni);
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "weakOrder", "I"), kHasWeakOrder ? 1 : -1);
  const char* descriptor = "Ljdk/internal/misc/Unsafe;";
  jni.SetStaticField(
      probes, jni.StaticFieldId(probes, "unsafe", descriptor),
      jni.StaticObjectField(unsafe, jni.StaticFieldId(unsafe, "theUnsafe", descriptor)));
  ThreadState& thread = session_.threads().Current();
  thread.window.Bind(jni, session_.jvmti().CurrentThread());
  thread.OpenWindow(jni);
  const uint64_t* const origin = session_.recorder().counters().origin();
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "counters", "J"),
                     static_cast<jlong>(reinterpret_cast<intptr_t>(origin)));
  const Stores fast = origin != nullptr ? Stores::kCounted : Stores::kUnchecked;
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "filter", "J"),
                     static_cast<jlong>(reinterpret_cast<intptr_t>(UntracedCallers::filter())));
  const std::lock_guard lock(switching_);
  live_ = true;
  const Stores slow = shows_entries_ ? Stores::kFiltered : Stores::kChecked;
  SetStores(jni, paused ? Stores::kPaused : unchecked_ ? fast : slow);
}

void ProbeStores::ShowEntries(Jni jni) {
  const std::lock_guard lock(switching_);
  if (shows_entries_.exchange(true)) return;
  unchecked_ = false;
  NoteChecked("a method is too large for any probe");
  if (!live_) return;
  SetStores(jni, Stores::kFiltered);
  DiscardCompiledProbes(jni);
}

bool ProbeStores::SetPaused(Jni jni, bool paused) {
  const std::lock_guard lock(switching_);
  unchecked_ = false;
  SetStores(jni, Stores::kPaused, paused ? 0 : session_.threads().pauses());
  return DiscardCompiledProbes(jni);
}

void ProbeStores::Append(Jni jni, ThreadState& thread, jobject holder, jint word, jint first,
                         jint second) {
  if (thread.muted > 0) return;
  // The JVM's first threads may get no event, and later probes do not ask for a window. The main
  // thread gets its own in GoLive, which spares it this work for each word until then.
  if (holder == nullptr && !thread.window.bound() && thread.id != ThreadId{1} && !starts_paused_) {
    holder = session_.jvmti().CurrentThread();
  }
  if (holder != nullptr) thread.window.Bind(jni, holder);
  const std::array words = {static_cast<uint32_t>(word), static_cast<uint32_t>(first),
                            static_cast<uint32_t>(second)};
  const size_t count = word == 0 ? 0 : first == 0 ? 1 : second == 0 ? 2 : 3;
  thread.OpenWindow(jni, std::span(words).first(count));
}

void ProbeStores::OnGuardStore(uintptr_t slot, uint32_t word) noexcept {
  Session& session = probe_parts->session;
  session.Contained([&] {
    ThreadState& thread = session.threads().CurrentWithoutJvm();
    if (thread.log->IsGuardSlot(slot)) {
      thread.log->EndLap(word);
    } else if (thread.recording()) {
      thread.log->Append({&word, 1});
    }
  });
}

void ProbeStores::StopCounting(Jni jni) {
  if (session_.recorder().counters().required()) SwitchToChecked(jni, "virtual threads");
}

// An unchecked probe cannot ask for a window. Without one, each of its stores would fault, or go to
// counters that threads share.
void ProbeStores::OnThreadStart(Jni jni, jthread thread) {
  const Rings& rings = session_.recorder().rings();
  const CounterTables& counters = session_.recorder().counters();
  const size_t most = Rings::kMostThreads / ResourceLimits::Own().buffer_divisor();
  if (rings.in_use() + counters.in_use() >= most && session_.live() && unchecked_) {
    SwitchToChecked(jni, absl::StrCat("more than ", most, " threads at once"));
  }
  if (!rings.required() && !counters.required()) return;
  ThreadState& state = session_.threads().Current();
  state.window.Bind(jni, thread);
  state.OpenWindow(jni);
}

void ProbeStores::SwitchToChecked(Jni jni, std::string_view reason) {
  const std::lock_guard lock(switching_);
  if (!unchecked_.exchange(false)) return;
  SetStores(jni, Stores::kChecked);
  NoteChecked(reason);
  DiscardCompiledProbes(jni);
}

// The JIT has folded the choice into all compiled code, which the JVM discards when the probes'
// class is transformed again. Both kinds of probe can use a ring meanwhile.
bool ProbeStores::DiscardCompiledProbes(Jni jni) {
  jvmtiCapabilities capabilities = jvmtiCapabilities();
  capabilities.can_retransform_classes = 1;
  const absl::StatusOr<Jvmti> jvmti = Jvmti::Create(session_.vm(), capabilities);
  if (!jvmti.ok()) return false;
  const MutedScope other_agents_work(session_.threads(), jni);
  const bool discarded = jvmti->Retransform(kProbesBootClass.Get(jni)).ok();
  if (discarded) {
    session_.recorder().rings().StopRequiring();
    session_.recorder().counters().StopRequiring();
  }
  jvmti->Dispose().IgnoreError();
  return discarded;
}

void ProbeStores::NoteChecked(std::string_view reason) {
  session_.recorder().Emit(RecordId::kFlagChanged, {"probes", "checked: " + std::string(reason)});
}

}  // namespace startrail
