// Writes the probes where the JDK hands a task to another thread, and where that runs it.
// docs/design/tasks.md lists the places.
#pragma once

#include <cstddef>
#include <cstdint>

#include "agent/instrument/probe_writer.h"
#include "agent/instrument/selection.h"

namespace startrail {

TaskDuty TaskDutyOf(const ClassFile& file, const Member& method);

class TaskProbes {
 public:
  TaskProbes(const MethodBody& body, TaskDuty duty, ProbeWriter& out)
      : body_(body), duty_(duty), out_(out) {}

  bool WatchesExits() const {
    return duty_ == TaskDuty::kRunsItself || duty_ == TaskDuty::kFiresStage;
  }
  // Comes before the entry is in the flow.
  void Enter();
  // Around any instruction but a return.
  void Before(size_t index);
  void After(size_t index);
  void Leave();

 private:
  // ..., task -> ...
  void Report(TaskStep step);
  void ReportLocal(TaskStep step, uint32_t local);

  const MethodBody& body_;
  const TaskDuty duty_;
  ProbeWriter& out_;
  uint32_t task_local_ = 0;
};

}  // namespace startrail
