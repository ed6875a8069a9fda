// Measures the calls in the traces of a build, for `report each`, `gate` and `run --gate`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/command/command.h"
#include "tools/command/space_arguments.h"
#include "tools/each/call_choice.h"
#include "tools/each/call_table.h"

namespace startrail {

struct MeasuredRun {
  std::string name;
  std::string jvm = {};
  CallTable table = {};
  int code = kExitOk;
  std::vector<std::string> warnings = {};
  bool lacks_events = false;  // a call may cost more than it seems to
  bool is_read = false;
};

class CallArguments {
 public:
  // --method, --annotated, --tests and --own-thread.
  void Declare(Arguments& arguments);
  bool given() const { return !choice_.empty() || choice_.own_thread; }
  // Tests, unless the user chose others.
  CallChoice choice() const;

 private:
  CallChoice choice_;
};

struct CallMeter {
  // Several threads may call these at once. They print nothing.
  MeasuredRun Measure(TraceReader& reader, std::string name) const;
  std::vector<MeasuredRun> Measure(const std::vector<std::string>& traces, bool only) const;

  CallChoice choice;
  SpaceRule spaces;
  RunPart part;
  bool with_shares = false;
};

// Takes out the JVMs that had none of the chosen methods, as a build tool's has not, if any other
// had. Their faults are no concern, but with `unless_damaged` a cut trace stays.
void DropBystanders(std::vector<MeasuredRun>& runs, bool unless_damaged);

// Prints what there is to say about the runs, and gives their exit code and their sum.
int MergeAndWarn(const std::vector<MeasuredRun>& runs, const CallChoice& choice, CallTable& sum);

}  // namespace startrail
