#include "agent/runtime/probe_pause.h"

#include <chrono>
#include <thread>
#include <utility>

#include "agent/core/agent_thread.h"
#include "agent/runtime/jvm_stacks.h"

namespace startrail {
namespace {

// Long enough for the JVM to discard its compiled code, so that a timed window opens on time.
constexpr uint64_t kResumeAheadNanos = 300'000'000;
constexpr std::chrono::milliseconds kWindowPoll(50);

// The thread is about to log the entry of a call that has been counted already.
thread_local bool enters_counted_call = false;

}  // namespace

void ProbePause::GoLive(Jni jni) {
  const Window& window = session_.spec().window;
  const bool is_timed = selection_.starts_paused && window.start->kind == WindowEdge::Kind::kTime;
  bool can_resume = true;
  if (window.IsManual()) {
    session_.on_manual_window = [this](Jni own, bool open) { FollowManualWindow(own, open); };
  } else if (is_timed || (selection_.pauses && window.stop)) {
    const MutedScope own_work(session_.threads(), jni);
    const auto follow = [this](Jni own) { session_.Contained([&] { FollowWindow(own); }); };
    can_resume = StartAgentThread(session_.jvmti(), jni, "window", follow).ok() || !is_timed;
  }
  const std::lock_guard lock(mutex_);
  const bool waits =
      selection_.starts_paused && can_resume && state_ == State::kStarting && !IsStartNear();
  state_ = waits ? State::kWaiting : State::kRunning;
  if (waits) {
    session_.threads().Pause();
    session_.recorder().PauseFlow();
  }
  stores_.GoLive(jni, waits);
}

bool ProbePause::Join(Jni jni, ThreadState& thread, uint32_t word) {
  // Read first, so that a pause which begins meanwhile takes the thread out again.
  const int pauses = session_.threads().pauses();
  if (std::exchange(enters_counted_call, false) || state_ != State::kRunning) return false;
  const LocalFrame frame(jni);
  const PendingException of_native_method(jni);
  thread.window.Bind(jni, session_.jvmti().CurrentThread());
  if (thread.window.IsMuted(jni)) return false;
  thread.log->Restart(JvmStacks(session_, frames_).OfCurrentThread(jni, word));
  thread.pauses = pauses;
  return true;
}

void ProbePause::BeforeWatchedCall(Jni jni, EdgeSet edges) {
  if (!selection_.starts_paused || state_ >= State::kRunning || edges == kEachEdge) return;
  const std::lock_guard lock(mutex_);
  if (state_ >= State::kRunning) return;
  const Window& window = session_.spec().window;
  const bool for_start = (edges & kStartEdge) != 0;
  const bool for_stop = (edges & kStopEdge) != 0;
  if ((for_start && calls_.start + 1 == window.start->call) ||
      (for_stop && calls_.stop + 1 == window.stop->call)) {
    return Resume(jni);
  }
  calls_.start += for_start ? 1 : 0;
  calls_.stop += for_stop ? 1 : 0;
  enters_counted_call = true;
}

void ProbePause::AfterWatchedEdge(ThreadState& thread) {
  enters_counted_call = false;
  if (thread.in_flow()) session_.recorder().SynchronizeWatchedCall(thread.log);
}

void ProbePause::BeforeMount(Jni jni) {
  if (!has_mounted_) {
    const std::lock_guard lock(mutex_);
    if (state_ == State::kWaiting) Resume(jni);
    has_mounted_ = true;
  }
  Admits(jni, session_.threads().Current(), 0);
}

void ProbePause::Resume(Jni jni) {
  if (state_ == State::kWaiting) {
    // Words are dropped until no compiled code is left that would skip its own.
    if (!stores_.SetPaused(jni, false)) {
      session_.recorder().Emit(RecordId::kLost,
                               {"window", "the JVM kept code that was compiled without probes", 0});
    }
    session_.recorder().ResumeFlow(JvmStacks(session_, frames_).OfAllThreads(jni), calls_);
  }
  if (state_ < State::kRunning) state_ = State::kRunning;
}

bool ProbePause::IsStartNear() const {
  const std::optional<WindowEdge>& start = session_.spec().window.start;
  return start && start->kind == WindowEdge::Kind::kTime &&
         session_.recorder().Now() + kResumeAheadNanos >= start->nanos;
}

void ProbePause::FollowManualWindow(Jni jni, bool open) {
  const std::lock_guard lock(mutex_);
  if (open) return Resume(jni);
  if (!selection_.starts_paused || has_mounted_) return;
  state_ = State::kWaiting;
  stores_.SetPaused(jni, true);
  session_.threads().Pause();
  session_.recorder().PauseFlow();
}

void ProbePause::FollowWindow(Jni jni) {
  const Recorder& recorder = session_.recorder();
  while (recorder.active() && (state_ != State::kRunning || session_.spec().window.stop)) {
    std::this_thread::sleep_for(kWindowPoll);
    const std::lock_guard lock(mutex_);
    if (state_ == State::kStarting || !recorder.active()) continue;
    if (recorder.window_has_closed()) {
      if (state_.exchange(State::kOver) == State::kRunning && stores_.SetPaused(jni, true))
        session_.threads().Pause();
      return;
    }
    if (IsStartNear()) Resume(jni);
  }
}

}  // namespace startrail
