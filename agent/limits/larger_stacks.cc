// Gives every thread a larger stack than it asks for, as traced frames are larger.
//
// A thread that Java starts gets it from the JVM. The main thread and native threads that attach
// have their stacks already, so their calls into Java run on a second one.
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "agent/core/session.h"
#include "agent/hotspot/stack/stack_switch.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/jvm/invocation.h"
#include "agent/jvm/java_calls.h"
#include "agent/limits/raised_limits.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {
namespace {

// Untraced, C2 may need only 16 bytes for a call. Traced code takes about 200 until C2 gets to it,
// and 300 with a probe at every access. Memory is taken only as a stack grows.
constexpr size_t kUsualFactor = 16;
constexpr size_t kFactorWithAccesses = 24;
constexpr size_t kKilobyte = 1024;
// The JVM raises a smaller request to about this.
constexpr size_t kLeastStack = 144 * kKilobyte;
// Of every stack, for its guard pages and native code.
constexpr size_t kKeptByJvm = 96 * kKilobyte;
constexpr size_t kUsualStack = 1024 * kKilobyte;
// So that no stack starts at the edge of a huge page, which would be taken whole.
constexpr size_t kSkew = 64 * kKilobyte;

constinit const BootField kStackSize(kThreadClass, "stackSize", "J");
// From JDK 19 the field is in an object of its own.
constinit const BootField kHolder(kThreadClass, "holder", "Ljava/lang/Thread$FieldHolder;");
constinit const BootClass kHolderClass("java/lang/Thread$FieldHolder");
constinit const BootField kHeldStackSize(kHolderClass, "stackSize", "J");

int java_version = 0;
size_t wanted_factor = kUsualFactor;
size_t default_size = kUsualStack;
const StackSwitch* stack_switch = nullptr;

std::span<char> Map(size_t bytes) {
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  return memory == MAP_FAILED ? std::span<char>() : std::span(static_cast<char*>(memory), bytes);
}

// A thread that would start untraced must start, and leave room for the next.
bool SystemGrants(size_t bytes) {
  rlimit limit{};
  const bool limited = getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  if (!limited && bytes <= 64 * kUsualStack) return true;
  const std::span<char> trial = Map(limited ? bytes + limit.rlim_cur / 8 : bytes);
  return !trial.empty() && munmap(trial.data(), trial.size()) == 0;
}

size_t LargerSize(size_t asked) {
  if (asked > SIZE_MAX / (2 * wanted_factor)) return asked;
  for (size_t factor = wanted_factor; factor > 1; factor /= 2) {
    const size_t size =
        ((kKeptByJvm + (std::max(asked, kLeastStack) - kKeptByJvm) * factor) / kSkew + 1) * kSkew;
    if (SystemGrants(size)) return size;
  }
  return asked;
}

void (*start_thread)(Jni, jobject) = nullptr;

void JNICALL StartThread(Jni jni, jobject thread) {
  const bool held = java_version >= 19;
  jobject owner = held ? jni.ObjectField(thread, kHolder.Get(jni)) : thread;
  jfieldID field = owner == nullptr ? nullptr : (held ? kHeldStackSize : kStackSize).Get(jni);
  const jlong asked = jni.LongField(owner, field).value_or(0);
  jni.SetField(owner, field, static_cast<jlong>(LargerSize(asked > 0 ? asked : default_size)));
  start_thread(jni, thread);
  const PendingException failure(jni);
  jni.SetField(owner, field, asked);
}

// It outlasts a detach, as some libraries attach their thread for each call.
class SecondStack {
 public:
  SecondStack() = default;
  SecondStack(const SecondStack&) = delete;
  SecondStack& operator=(const SecondStack&) = delete;
  // `exit` destroys its thread's objects too, while it stands on this stack.
  ~SecondStack() {
    if (!in_use_ && !memory_.empty()) munmap(memory_.data(), memory_.size());
    memory_ = {};
  }

  // An overflow lifts the guard, and the JVM puts it back only while the thread is attached.
  void ExpectNoGuard() { guarded_ = false; }

  void Run(Jni jni, absl::FunctionRef<void()> call) {
    if (in_use_ || stack_switch->HasJavaFrames(jni) || !Prepare(jni)) return call();
    in_use_ = true;
    stack_switch->Run(jni, memory_, call);
    in_use_ = false;
  }

 private:
  bool Prepare(Jni jni) {
    if (!std::exchange(tried_, true)) memory_ = Map(LargerSize(stack_switch->StackSize(jni)));
    if (!guarded_ && !memory_.empty())
      guarded_ = mprotect(memory_.data(), stack_switch->guard_bytes(), PROT_NONE) == 0;
    return guarded_ && !memory_.empty();
  }

  std::span<char> memory_;
  bool tried_ = false;
  bool guarded_ = false;
  bool in_use_ = false;
};

thread_local SecondStack second_stack;

void UseSecondStack(Jni jni) {
  second_stack.ExpectNoGuard();
  InterceptJavaCalls(jni);
}

class LargerStacks : public EventSource {
 public:
  LargerStacks(Session& session, NativeWrappers& wrappers)
      : EventSource(session), wrappers_(wrappers) {}

  absl::Status Start() override {
    java_version = session().java_version();
    if (session().spec().Wants(RecordId::kFieldAccess) ||
        session().spec().Wants(RecordId::kArrayAccess))
      wanted_factor = kFactorWithAccesses;
    const size_t kilobytes = VmFlags(session().structs()).GetSize("ThreadStackSize").value_or(0);
    if (kilobytes != 0) default_size = kilobytes * kKilobyte;
    wrappers_.Wrap("Ljava/lang/Thread;", "start0", "()V", &StartThread, &start_thread);
    session().recorder().Emit(
        RecordId::kFlagChanged,
        {"ThreadStackSize", std::to_string(LargerSize(default_size) / kKilobyte)});
    return absl::OkStatus();
  }

  void OnVmInit(Jni jni) override {
    std::optional<StackSwitch> found =
        StackSwitch::Find(session().structs(), session().jvmti(), jni);
    const auto run = [](Jni own, absl::FunctionRef<void()> call) { second_stack.Run(own, call); };
    if (!found || !PrepareJavaCalls(jni, run)) {
      return session().Lacks(
          "the bounds of its stacks",
          "the main thread overflows sooner than untraced, unless -Xss is raised");
    }
    stack_switch = new StackSwitch(*std::move(found));
    UseSecondStack(jni);
    AfterAttach(session().vm(), UseSecondStack);
  }

 private:
  NativeWrappers& wrappers_;
};

}  // namespace

void AddLargerStacks(Session& session, NativeWrappers& wrappers) {
  session.Add<LargerStacks>(wrappers);
}

}  // namespace startrail
