#include "agent/instrument/task_probes.h"

#include <array>
#include <string_view>

namespace startrail {
namespace {

struct TaskMethod {
  std::string_view owner;
  std::string_view name;
  TaskDuty duty;
  std::string_view descriptor_start = {};
};

// No JDK has all of them.
constexpr auto kTaskMethods = std::to_array<TaskMethod>({
    {"lang/Thread", "start", TaskDuty::kHandsOffThread},
    {"lang/VirtualThread", "start", TaskDuty::kHandsOffVirtualThread, "(L"},
    {"lang/VirtualThread", "run", TaskDuty::kRunsItself, "(L"},
    {"util/concurrent/ThreadPoolExecutor", "execute", TaskDuty::kHandsOffArgument},
    {"util/concurrent/ThreadPoolExecutor", "addWorker", TaskDuty::kStartsWorker},
    {"util/concurrent/ThreadPoolExecutor", "runWorker", TaskDuty::kRunsQueuedTasks},
    {"util/concurrent/ScheduledThreadPoolExecutor", "delayedExecute", TaskDuty::kHandsOffArgument},
    {"util/concurrent/ScheduledThreadPoolExecutor", "reExecutePeriodic",
     TaskDuty::kHandsOffArgument},
    {"util/concurrent/FutureTask", "cancel", TaskDuty::kCancels},
    {"util/concurrent/ForkJoinPool$WorkQueue", "push", TaskDuty::kHandsOffArgument, "(L"},
    {"util/concurrent/ForkJoinPool$WorkQueue", "lockedPush", TaskDuty::kHandsOffArgument, "(L"},
    {"util/concurrent/ForkJoinPool", "scheduleDelayedTask", TaskDuty::kHandsOffArgument, "(L"},
    {"util/concurrent/ForkJoinPool", "createWorker", TaskDuty::kStartsWorker},
    {"util/concurrent/ForkJoinPool", "startDelayScheduler", TaskDuty::kStartsWorker},
    {"util/concurrent/ForkJoinTask", "doExec", TaskDuty::kRunsItself},
    {"util/concurrent/ForkJoinTask", "trySetCancelled", TaskDuty::kCancels},
    {"util/concurrent/CompletableFuture$UniCompletion", "<init>", TaskDuty::kMakesStage},
});

// These extend UniCompletion.
bool IsStage(std::string_view owner) {
  constexpr std::string_view kOuter = "util/concurrent/CompletableFuture$";
  if (!owner.starts_with(kOuter)) return false;
  owner.remove_prefix(kOuter.size());
  return owner.starts_with("Uni") || owner.starts_with("Bi") || owner.starts_with("Or");
}

}  // namespace

TaskDuty TaskDutyOf(const ClassFile& file, const Member& method) {
  constexpr std::string_view kRoot = "java/";
  if (!file.name().starts_with(kRoot) || (method.access_flags & kAccStatic) != 0)
    return TaskDuty::kNone;
  const std::string_view owner = file.name().substr(kRoot.size());
  for (const TaskMethod& known : kTaskMethods) {
    if (known.owner == owner && known.name == file.NameOf(method) &&
        file.DescriptorOf(method).starts_with(known.descriptor_start)) {
      return known.duty;
    }
  }
  return IsStage(owner) && file.NameOf(method) == "tryFire" ? TaskDuty::kFiresStage
                                                            : TaskDuty::kNone;
}

void TaskProbes::Enter() {
  if (duty_ == TaskDuty::kHandsOffArgument) ReportLocal(TaskStep::kHandOff, 1);
  if (duty_ == TaskDuty::kHandsOffVirtualThread) ReportLocal(TaskStep::kHandOffThread, 0);
  if (duty_ == TaskDuty::kCancels) ReportLocal(TaskStep::kDrop, 0);
  if (!WatchesExits()) return;
  // The handler around the whole method knows only the locals that the agent adds.
  task_local_ = out_.AddLocal(SlotType::Object("java/lang/Object"));
  out_.Load(SlotType::kObject, 0);
  out_.Store(SlotType::kObject, task_local_);
  ReportLocal(duty_ == TaskDuty::kFiresStage ? TaskStep::kStartStage : TaskStep::kStart, 0);
}

void TaskProbes::Before(size_t index) {
  if (duty_ == TaskDuty::kNone) return;
  const Instruction& instruction = body_.code.instructions[index];
  if (instruction.kind() != OpcodeKind::kInvoke) return;
  const std::string_view callee = body_.file->pool.Member(instruction.index).name;
  if (duty_ == TaskDuty::kHandsOffThread && callee == "start0") {
    ReportLocal(TaskStep::kHandOffThread, 0);
  } else if (duty_ == TaskDuty::kStartsWorker && callee == "start") {
    ReportLocal(TaskStep::kStartsWorker, 0);
  } else if (duty_ == TaskDuty::kRunsQueuedTasks && callee == "run") {
    out_.Op(Opcode::kDup);  // task, task
    Report(TaskStep::kStart);
  } else if (duty_ == TaskDuty::kRunsQueuedTasks && callee == "afterExecute") {
    // This call follows whether the task has returned or thrown.
    ReportLocal(TaskStep::kEnd, 0);
  }
}

void TaskProbes::After(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  if (duty_ == TaskDuty::kMakesStage && instruction.opcode == Opcode::kPutfield &&
      body_.file->pool.Member(instruction.index).name == "dep") {
    ReportLocal(TaskStep::kHandOff, 0);
  }
}

void TaskProbes::Leave() {
  if (!WatchesExits()) return;
  ReportLocal(duty_ == TaskDuty::kFiresStage ? TaskStep::kEndStage : TaskStep::kEnd, task_local_);
}

void TaskProbes::Report(TaskStep step) {
  out_.PushInt(static_cast<int32_t>(step));
  out_.Report(startrail::Report::kTask, 0, /*at_position=*/false);
}

void TaskProbes::ReportLocal(TaskStep step, uint32_t local) {
  out_.Load(SlotType::kObject, local);
  Report(step);
}

}  // namespace startrail
