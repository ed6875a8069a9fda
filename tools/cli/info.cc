// startrail info
#include "tools/analyzer/operations/info.h"

#include <iostream>

#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class InfoCommand : public TraceCommand {
  void Declare(Arguments& arguments) override {
    TraceCommand::Declare(arguments);
    arguments.Add("--all", all_, "List everything that went untraced or was lost, and the spec");
  }

  int Read(TraceReader& reader) override {
    InfoOperation info(all_, std::cout);
    const absl::StatusOr<Coverage> coverage = Replay(reader, info);
    if (!coverage.ok()) return Fail(coverage.status());
    for (const std::string& problem : coverage->problems) Warn(problem);
    for (const std::string& pattern : coverage->unmatched) Warn(pattern);
    return coverage->complete() ? kExitOk : kExitDamaged;
  }

  bool all_ = false;
};

const RegisterCommand<InfoCommand> kInfoCommand("info", "Describe a trace, and what went untraced");

}  // namespace
}  // namespace startrail
