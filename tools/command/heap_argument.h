// What the commands that read heap dumps share: opening their input, and their exit code.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/command/command.h"
#include "tools/command/progress.h"
#include "tools/command/trace_argument.h"
#include "tools/heap/heap_input.h"
#include "tools/heap/hprof_reader.h"

namespace startrail {

class HeapArgument {
 public:
  void Declare(Arguments& arguments) {
    arguments.Add("--only", only_, "Read only the named part of a split trace");
  }

  absl::StatusOr<HeapInput> Open(const std::string& name, HeapInput::Request request) {
    request.read = InteractiveReadOptions(only_);
    request.on_unmatched = Warn;
    // An HPROF file tells no progress, so the clock alone shows that work goes on.
    if (IsHprofFile(name)) ShowProgress("analysing");
    return HeapInput::Open(name, request, problems_);
  }

  // Reports what was cut or damaged, and then `status`. Returns the exit code.
  int Finish(const absl::Status& status) const {
    for (const std::string& problem : problems_) Warn(problem);
    if (!status.ok()) Fail(status);
    if (absl::IsDataLoss(status)) return kExitDamaged;
    // A fault in the input explains why something is not in it, but no other failure.
    if (!status.ok() && !absl::IsNotFound(status)) return kExitFailed;
    if (!problems_.empty()) return kExitDamaged;
    return status.ok() ? kExitOk : kExitFailed;
  }

 private:
  bool only_ = false;
  std::vector<std::string> problems_;
};

}  // namespace startrail
