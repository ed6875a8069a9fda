#include "agent/runtime/forced_exits.h"

#include <algorithm>

#include "agent/instrument/path_plan.h"
#include "agent/runtime/native_methods.h"
#include "agent/runtime/probes_class.h"
#include "agent/runtime/virtual_threads.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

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

uint32_t ForcedExits::AfterStop(Jni jni, jobject exception, uint32_t word) {
  ThreadState& thread = session_.threads().Current();
  if (!Track(jni, exception, /*sent=*/false) || !thread.recording()) return word;
  // A probe may have stored its words and not yet moved the cursor.
  thread.OpenWindow(jni);
  const Token position = word & kMaxToken;
  const std::shared_ptr<const LoadedCode> code = session_.classes().CodeWithToken(position).second;
  if (code == nullptr) return word;
  const auto kind = static_cast<WordKind>(word >> kTokenBits);
  const Token last = thread.log->LastToken();
  const Token no_path = code->first_token + kEmptyNode;
  const bool has_left = code->TraitsOf(last).returns && (position == last || position == no_path);
  // A return may have implied paths of this frame and of its callers, which now do not run.
  if (has_left || code->TraitsOf(position).implies) {
    if (kind == WordKind::kCaught) return MakeWord(kind, no_path);
    if (selection_.implies_paths) Track(jni, exception, /*sent=*/true);
    return has_left ? 0 : StoppedWord(code->first_token);
  }
  return position == last ? MakeWord(kind, no_path) : word;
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

void ForcedExits::Report(Jni jni, jthread thread, std::span<const uint32_t> words,
                         std::string_view reason, std::string_view detail) {
  const LocalFrame frame(jni);
  Threads& threads = session_.threads();
  if (thread == nullptr) thread = session_.jvmti().CurrentThread();
  const jlong virtual_id = VirtualThreads::SignedId(jni, thread);
  if (virtual_id < 0 || (virtual_id == 0 && !threads.Covers(thread))) return;
  Recorder& recorder = session_.recorder();
  recorder.CollectLogs();
  ThreadLog* log =
      recorder.OpenLog(virtual_id != 0 ? static_cast<ThreadId>(virtual_id) : threads.IdOf(thread));
  for (const uint32_t word : words) log->Inject(word);
  if (!reason.empty()) log->Emit(RecordId::kLost, {reason, detail, 0});
  recorder.CloseLog(log);
}

}  // namespace startrail
