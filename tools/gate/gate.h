// Holds the calls of some runs to a baseline, or writes that. `gate` and `run --gate` share it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/command/output_argument.h"
#include "tools/gate/baseline.h"
#include "tools/gate/measured_runs.h"
#include "tools/gate/verdict.h"

namespace startrail {

class Gate {
 public:
  // All but the baseline and --format.
  void Declare(Arguments& arguments);
  bool has_options() const;
  CallChoice choice() const { return calls_.choice(); }

  // Reads the baseline, or makes sure that it may be written, before any trace is spent. These two
  // give the exit code.
  int Open(const std::string& baseline, const std::string& format, std::vector<std::string> traces);
  // `build_failed`: the runs may have stopped early.
  int Judge(const std::vector<MeasuredRun>& runs, bool build_failed = false);

 private:
  absl::Status ReadBaseline(const std::vector<std::string>& traces);
  int Update(const Baseline& now, const GateVerdict& verdict);
  int Report(const GateVerdict& verdict);

  CallArguments calls_;
  std::string threshold_ = "1%";
  bool update_ = false;
  bool ignores_bytes_ = false;
  uint64_t limit_ = 0;
  OutputArgument report_;

  std::string path_;
  std::string format_;
  Allowance allowance_;
  Baseline baseline_;
  std::unique_ptr<OutputFile> new_baseline_;
  std::optional<RemovedOnInterruption> temporary_;
};

}  // namespace startrail
