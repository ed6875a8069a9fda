#include "agent/runtime/guard_faults.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>

#include "agent/instrument/probe_calls.h"
#include "agent/runtime/word_store.h"

namespace startrail {

#if defined(__x86_64__)
namespace {

constexpr uint32_t kTrialWord = 0x5741524c;
constexpr std::array kRegisterPlaces = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                        REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15};

const Rings* guarded_rings = nullptr;
std::atomic<OnGuardStore> take_store = nullptr;
std::atomic<const StackBangs*> stack_bangs = nullptr;
struct sigaction next_action;
std::atomic<int> trial_faults = 0;
std::atomic<uint32_t> trial_word = 0;

bool TakeStore(uintptr_t slot, greg_t* state) {
  Registers registers;
  std::ranges::transform(kRegisterPlaces, registers.begin(), [&](int at) { return state[at]; });
  const auto* code = reinterpret_cast<const uint8_t*>(state[REG_RIP]);  // NOLINT(*-int-to-ptr)
  const std::optional<WordStore> store = DecodeWordStore(code, registers);
  if (!store) return false;
  const int saved_errno = errno;
  take_store.load()(slot, store->word);
  errno = saved_errno;
  state[REG_RIP] += static_cast<greg_t>(store->length);
  return true;
}

// The bang keeps 80 KB free for native code, of which a probe takes a few hundred bytes. Probes
// call only themselves and native methods, and the JVM checks again before those can call Java. A
// few of the graph's recurse, and must still overflow before their bangs pass the guard pages.
bool SkipBangOfProbe(const siginfo_t& info, greg_t* state) {
  const StackBangs* const bangs = stack_bangs;
  if (bangs == nullptr) return false;
  const auto at = [&](int place) { return std::bit_cast<Address>(state[place]); };
  const std::optional<StackBangs::Bang> bang = bangs->Read(
      {static_cast<Address>(info.si_addr), at(REG_RIP), at(REG_RSP), at(REG_RBP), at(REG_R15)});
  if (!bang || !bang->has_margin || (!bang->is_native && bang->class_name != kProbesClass))
    return false;
  state[REG_RIP] += StackBangs::kInstructionBytes;
  return true;
}

void OnFault(int signal, siginfo_t* info, void* context) {
  // A library's handler may pass a fault on without these.
  if (info != nullptr && context != nullptr && info->si_code == SEGV_ACCERR) {
    const auto slot = reinterpret_cast<uintptr_t>(info->si_addr);
    greg_t* const state = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    // A jump to the slot leaves no instruction to read.
    if (guarded_rings->IsGuard(slot) && !guarded_rings->IsGuard(state[REG_RIP]) &&
        TakeStore(slot, state)) {
      return;
    }
    if (SkipBangOfProbe(*info, state)) return;
  }
  next_action.sa_sigaction(signal, info, context);
}

// An emulator may report a fault in another way, or not heed the change to the context. The store
// then faults again, and is let through.
void OnTrialFault(int signal, siginfo_t* info, void* context) {
  if (trial_faults++ == 0) {
    if (info->si_code == SEGV_ACCERR && reinterpret_cast<uintptr_t>(info->si_addr) == kCursorOrigin)
      OnFault(signal, info, context);
  } else {
    auto* page = reinterpret_cast<void*>(kCursorOrigin & ~0xfff);  // NOLINT(*-int-to-ptr)
    mprotect(page, 1, PROT_READ | PROT_WRITE);
  }
}

// libjsig would keep our handler for the JVM to call, until a library's took its place.
auto* FindLibcSigaction() {
  void* const libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  void* const found = libc == nullptr ? nullptr : dlsym(libc, "sigaction");
  return reinterpret_cast<decltype(&sigaction)>(found);
}

}  // namespace

absl::Status CatchGuardFaults(const Rings& rings, OnGuardStore on_store) {
  auto* const set_action = FindLibcSigaction();
  if (set_action == nullptr || set_action(SIGSEGV, nullptr, &next_action) != 0 ||
      (next_action.sa_flags & SA_SIGINFO) == 0) {
    return absl::FailedPreconditionError("the JVM's handler of faults was not found");
  }
  guarded_rings = &rings;
  // The next handler runs with the flags and the mask that it asked for.
  struct sigaction action = next_action;
  action.sa_sigaction = OnTrialFault;
  take_store = [](uintptr_t /*slot*/, uint32_t word) noexcept { trial_word = word; };
  set_action(SIGSEGV, &action, nullptr);
  asm volatile("movl %0, (%1)" : : "r"(kTrialWord), "r"(kCursorOrigin) : "memory");
  if (trial_faults != 1 || trial_word != kTrialWord) {
    set_action(SIGSEGV, &next_action, nullptr);
    return absl::FailedPreconditionError("a store cannot be resumed after its fault");
  }
  take_store = on_store;
  action.sa_sigaction = OnFault;
  set_action(SIGSEGV, &action, nullptr);
  return absl::OkStatus();
}

void LetProbesPassStackLimit(StackBangs bangs) { stack_bangs = new StackBangs(std::move(bangs)); }

#else

void LetProbesPassStackLimit(StackBangs /*bangs*/) {}

absl::Status CatchGuardFaults(const Rings& /*rings*/, OnGuardStore /*on_store*/) {
  return absl::UnimplementedError("the processor is not x86-64");
}

#endif

}  // namespace startrail
