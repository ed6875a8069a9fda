// startrail info
#include "tools/analyzer/operations/info.h"

#include <iostream>

#include "tools/analyzer/replay.h"
#include "tools/command/command.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class InfoCommand : public Command {
  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    arguments.Add("--all", all_, "List everything that went untraced or was lost, and the spec");
  }

  int Run() override {
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    InfoOperation info(all_, std::cout);
    const absl::StatusOr<Coverage> coverage = Replay(**reader, info);
    if (!coverage.ok()) return Fail(coverage.status());
    for (const std::string& problem : coverage->problems) Warn(problem);
    for (const std::string& pattern : coverage->unmatched) Warn(pattern);
    return coverage->complete() ? kExitOk : kExitDamaged;
  }

  TraceArgument trace_;
  bool all_ = false;
};

const RegisterCommand<InfoCommand> kInfoCommand("info", "Describe a trace, and what went untraced");

}  // namespace
}  // namespace startrail
