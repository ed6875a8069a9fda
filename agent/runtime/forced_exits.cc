#include "agent/runtime/forced_exits.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/instrument/path_plan.h"
#include "agent/runtime/native_methods.h"
#include "agent/runtime/probes_class.h"
#include "agent/runtime/virtual_threads.h"
#include "base/process_stat.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

// Between Locate and AfterStop.
thread_local bool has_located = false;

void (*stop_thread)(Jni, jobject, jobject) = nullptr;

void JNICALL StopThread(Jni jni, jobject thread, jobject exception) {
  probe_parts->session.Contained(
      [&] { probe_parts->forced_exits.OnStopping(jni, thread, exception); });
  stop_thread(jni, thread, exception);
}

}  // namespace

void WatchThreadStop(NativeWrappers& wrappers) {
  wrappers.Wrap("Ljava/lang/Thread;", "stop0", "(Ljava/lang/Object;)V", &StopThread, &stop_thread);
}

void ForcedExits::OnStopping(Jni jni, jthread thread, jobject exception) {
  if (!selection_.calls || !jni.IsInstance(thread, kThreadClass.Get(jni))) return;
  Track(jni, exception, /*sent=*/true);
  Report(jni, thread, {}, "asynchronous-exception",
         "an exception was thrown into this thread, and the frame that it hit may lack its last "
         "events");
  if (implies_paths_) HoldLastWord(jni, thread);
}

bool ForcedExits::Track(Jni jni, jobject exception, bool sent) {
  const std::lock_guard lock(mutex_);
  const auto known =
      std::ranges::find_if(on_their_way_, [&](jweak weak) { return jni.IsSame(weak, exception); });
  const bool found = known != on_their_way_.end();
  if (sent) {
    on_their_way_.push_back(jni.NewWeak(exception));
  } else if (found) {
    jni.DeleteWeak(*known);
    on_their_way_.erase(known);
  }
  // Some never reach a probe.
  std::erase_if(on_their_way_, [&](jweak weak) {
    const bool dead = jni.IsSame(weak, nullptr);
    if (dead) jni.DeleteWeak(weak);
    return dead;
  });
  stopping_ = !on_their_way_.empty();
  jclass probes = kProbesBootClass.Get(jni);
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "stopping", "I"),
                     static_cast<jint>(on_their_way_.size()));
  return found;
}

bool ForcedExits::IsOnItsWay(Jni jni, jobject exception) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(on_their_way_,
                             [&](jweak weak) { return jni.IsSame(weak, exception); });
}

bool ForcedExits::IsInFlow(Token position) const {
  return has_located || position == session_.threads().Current().log->LastToken();
}

bool ForcedExits::Returns(uint32_t word) const {
  if (word == 0 || word > kMaxToken) return false;
  const std::shared_ptr<const LoadedCode> code = session_.classes().CodeWithToken(word).second;
  return code != nullptr ? code->TraitsOf(word).returns
                         : probe_parts->frames.Find(word - kReturnNode).has_value();
}

// If the word of a return has been queued already, the thread is on its way to the next word,
// unless it is in code without probes. An implied path is short and waits for nothing, so only the
// time in which the thread gets no processor can be long, and that does not count.
void ForcedExits::HoldLastWord(Jni jni, jthread thread) {
  constexpr std::chrono::milliseconds kPause(1);
  constexpr std::chrono::milliseconds kLongEnough(100);
  const std::optional<ThreadId> id = RecordedId(jni, thread);
  std::optional<std::chrono::milliseconds> cpu_at_first;
  for (std::chrono::milliseconds asleep(0); id; std::this_thread::sleep_for(kPause)) {
    const std::optional<ThreadLog::QueuedWord> queued = session_.recorder().HoldLastWord(*id);
    if (!queued || !Returns(queued->word)) return;
    // This call also waits for the end of a collection.
    if ((session_.jvmti().StateOf(thread).value_or(0) & JVMTI_THREAD_STATE_RUNNABLE) == 0) return;
    const ProcessStat stat = ReadProcessStat(absl::StrCat("/proc/self/task/", queued->owner))
                                 .value_or(ProcessStat{.sleeps = true});
    if (!cpu_at_first) cpu_at_first = stat.cpu_time;
    if (stat.sleeps) asleep += kPause;
    if (asleep + stat.cpu_time - *cpu_at_first >= kLongEnough) return;
  }
}

size_t ForcedExits::FramesOfCaller(Jni jni) const {
  const LocalFrame frame(jni);
  int depth = 0;
  while (jni.IsSame(session_.sites().ClassAt(jni, depth), probe_parts->probes_class)) ++depth;
  const std::vector<jvmtiFrameInfo> stack = OrEmpty(session_.jvmti().Stack(nullptr));
  if (depth >= std::ssize(stack)) return 0;
  return std::ranges::count(stack, stack[depth].method, &jvmtiFrameInfo::method);
}

void ForcedExits::Locate(Jni jni, jobject exception, jint position) {
  if (!implies_paths_ || !stopping_ || has_located || !IsOnItsWay(jni, exception)) return;
  ThreadState& thread = session_.threads().Current();
  const std::shared_ptr<const LoadedCode> code = session_.classes().CodeWithToken(position).second;
  if (code == nullptr || !thread.recording()) return;
  has_located = true;
  const uint32_t stopped = StoppedWord(code->first_token);
  const uint32_t held = thread.log->HeldWord();
  const bool takes_back = Returns(held) && thread.log->ReplaceHeldWord(stopped);
  thread.log->StopHolding();
  if (!takes_back) thread.log->Inject(stopped);
  const Token node = position - code->first_token;
  thread.log->Inject(FramePlaceOperand(node > UINT16_MAX ? 0 : node, FramesOfCaller(jni)));
  thread.log->Inject(kOperandBit | (takes_back ? held : 0));
}

jint ForcedExits::AfterStop(Jni jni, jobject exception, jint word) {
  const Token position = word & kMaxToken;
  Locate(jni, exception, static_cast<jint>(position));
  const bool located = std::exchange(has_located, false);
  ThreadState& thread = session_.threads().Current();
  if (!Track(jni, exception, /*sent=*/false) || !thread.recording()) return word;
  // A probe may have stored its words and not yet moved the cursor.
  thread.OpenWindow(jni);
  const std::shared_ptr<const LoadedCode> code = session_.classes().CodeWithToken(position).second;
  if (code == nullptr) return word;
  const auto kind = static_cast<WordKind>(word >> kTokenBits);
  const Token last = thread.log->LastToken();
  const Token no_path = code->first_token + kEmptyNode;
  const bool has_left =
      !located && code->TraitsOf(last).returns && (position == last || position == no_path);
  if (has_left && kind != WordKind::kCaught) return 0;
  return located || has_left || position == last ? static_cast<jint>(MakeWord(kind, no_path))
                                                 : word;
}

void ForcedExits::OnFrameDropped(Jni jni, jthread thread, const jvmtiFrameInfo& frame) {
  const std::shared_ptr<const LoadedCode> code =
      session_.classes().MethodOf(jni, frame.method).code;
  if (!selection_.calls || code == nullptr || code->first_token == 0) return;
  const Position* position = code->Find(frame.location);
  if (position != nullptr && position->returns) return;
  std::vector<uint32_t> words;
  if (code->entered_at) {
    if (frame.location < *code->entered_at) words.push_back(code->first_token + kEntryNode);
    words.push_back(code->first_token + kReturnNode);
  }
  const bool exact = code->entered_at && !selection_.instructions && !selection_.monitors;
  Report(jni, thread, words, exact ? "" : "debugger",
         "a debugger ended a frame, which lacks its events since its last call or join");
}

std::optional<ThreadId> ForcedExits::RecordedId(Jni jni, jthread thread) const {
  const LocalFrame frame(jni);
  Threads& threads = session_.threads();
  if (thread == nullptr) thread = session_.jvmti().CurrentThread();
  const jlong virtual_id = VirtualThreads::SignedId(jni, thread);
  if (virtual_id < 0 || (virtual_id == 0 && !threads.Covers(thread))) return std::nullopt;
  return virtual_id != 0 ? static_cast<ThreadId>(virtual_id) : threads.IdOf(thread);
}

void ForcedExits::Report(Jni jni, jthread thread, std::span<const uint32_t> words,
                         std::string_view reason, std::string_view detail) {
  const std::optional<ThreadId> id = RecordedId(jni, thread);
  if (!id) return;
  Recorder& recorder = session_.recorder();
  recorder.CollectLogs();
  ThreadLog* log = recorder.OpenLog(*id);
  for (const uint32_t word : words) log->Inject(word);
  if (!reason.empty()) log->Emit(RecordId::kLost, {reason, detail, 0});
  recorder.CloseLog(log);
}

}  // namespace startrail
