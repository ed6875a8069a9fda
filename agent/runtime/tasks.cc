#include "agent/runtime/tasks.h"

#include <tuple>
#include <utility>

#include "agent/hotspot/vm/boot_class.h"

namespace startrail {
namespace {

constinit const BootClass kStageClass("java/util/concurrent/CompletableFuture$UniCompletion");
// Null once the stage has run.
constinit const BootField kDependent(kStageClass, "dep",
                                     "Ljava/util/concurrent/CompletableFuture;");
// Asking for the class itself would load it.
constexpr std::string_view kStagePrefix = "Ljava/util/concurrent/CompletableFuture$";

}  // namespace

absl::Status Tasks::Start() {
  jvmtiCapabilities capabilities = jvmtiCapabilities();
  capabilities.can_tag_objects = 1;
  const absl::StatusOr<Jvmti> tags =
      session_.environments().Create(capabilities, session_.early(), /*open=*/true);
  if (!tags.ok()) return tags.status();
  tags_ = *tags;
  session_.on_thread_announced = [this](Jni jni, jthread object) {
    ThreadState& thread = session_.threads().Current();
    if (thread.recording() && tags_.Tag(object).value_or(0) != 0)
      Begin(jni, thread, object, /*again=*/false);
  };
  return absl::OkStatus();
}

void Tasks::Record(Jni jni, ThreadState& thread, TaskStep step, jobject task) {
  using enum TaskStep;
  if (!session_.live() || task == nullptr) return;
  if (step == kStartsWorker) {
    thread.starts_worker = true;
  } else if (step == kHandOff || step == kHandOffThread) {
    if (step == kHandOff || !std::exchange(thread.starts_worker, false)) HandOff(jni, thread, task);
  } else if (step == kStart || step == kStartStage) {
    Begin(jni, thread, task, /*again=*/step == kStartStage);
  } else if (step == kDrop) {
    Drop(thread, task);
  } else {
    if (step == kEndStage && jni.ObjectField(task, kDependent.Get(jni)) == nullptr)
      Drop(thread, task);
    thread.log->Emit(RecordId::kTaskEnd, {});
    IdentityHashes::EndTask(thread);
  }
}

// A stage keeps the seed of its constructor. A race decides which thread passes it on to a pool.
uint64_t Tasks::SeedFor(Jni jni, ThreadState& thread, jobject task) {
  const LocalFrame frame(jni);
  const auto ticket = static_cast<Ticket>(tags_.Tag(task).value_or(0));
  if (ticket != 0 && OrEmpty(tags_.ClassSignature(jni.ClassOf(task))).starts_with(kStagePrefix)) {
    const std::lock_guard lock(mutex_);
    if (const auto seed = seeds_.Start(ticket >> kLogBits, /*again=*/true)) return *seed;
  }
  return hashes_->SeedFor(jni, thread, task);
}

void Tasks::HandOff(Jni jni, ThreadState& thread, jobject task) {
  const uint64_t seed = hashes_ != nullptr ? SeedFor(jni, thread, task) : 0;
  const std::lock_guard lock(mutex_);
  const uint64_t number = ++last_number_;
  const Ticket ticket = TicketFor(number, thread.log);
  if (const auto first = static_cast<Ticket>(tags_.Tag(task).value_or(0)); first != 0) {
    later_[first >> kLogBits].push_back(ticket);
  } else if (!tags_.SetTag(task, static_cast<jlong>(ticket))) {
    return;
  }
  if (hashes_ != nullptr) seeds_.HandOff(number, seed);
  thread.log->Emit(RecordId::kTaskHandOff, {number});
}

void Tasks::Begin(Jni jni, ThreadState& thread, jobject task, bool again) {
  std::unique_lock lock(mutex_);
  uint64_t number = 0;
  if (const auto ticket = static_cast<Ticket>(tags_.Tag(task).value_or(0)); ticket != 0) {
    number = Claim(ticket, thread);
    const Ticket next = again ? TicketFor(number, thread.log) : Advance(number);
    std::ignore = tags_.SetTag(task, static_cast<jlong>(next));
  }
  thread.log->Emit(RecordId::kTaskStart, {number, again});
  if (hashes_ == nullptr) return;
  const std::optional<uint64_t> seed = seeds_.Start(number, again);
  lock.unlock();
  hashes_->StartTask(jni, thread, seed);
}

void Tasks::Drop(ThreadState& thread, jobject task) {
  const std::lock_guard lock(mutex_);
  auto ticket = static_cast<Ticket>(tags_.Tag(task).value_or(0));
  if (ticket != 0) std::ignore = tags_.SetTag(task, 0);
  while (ticket != 0) {
    const uint64_t number = Claim(ticket, thread);
    thread.log->Emit(RecordId::kTaskDrop, {number});
    seeds_.Drop(number);
    ticket = Advance(number);
  }
}

Tasks::Ticket Tasks::TicketFor(uint64_t number, ThreadLog* log) {
  if (!log_numbers_.contains(log) && logs_.size() == size_t{1} << kLogBits) {
    // After this no older ticket needs its log, so it does no harm that it names another.
    session_.recorder().CollectLogs();
    logs_.clear();
    log_numbers_.clear();
  }
  const auto [known, added] = log_numbers_.try_emplace(log, logs_.size());
  if (added) logs_.push_back(log);
  return number << kLogBits | known->second;
}

uint64_t Tasks::Claim(Ticket ticket, const ThreadState& thread) {
  const size_t log = ticket % (size_t{1} << kLogBits);
  if (log < logs_.size() && logs_[log] != thread.log) session_.recorder().CollectLog(logs_[log]);
  return ticket >> kLogBits;
}

Tasks::Ticket Tasks::Advance(uint64_t number) {
  auto queue = later_.extract(number);
  if (queue.empty()) return 0;
  const Ticket next = queue.mapped().front();
  queue.mapped().pop_front();
  if (!queue.mapped().empty()) later_[next >> kLogBits] = std::move(queue.mapped());
  return next;
}

}  // namespace startrail
