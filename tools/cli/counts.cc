// startrail counts
#include "tools/analyzer/operations/counts.h"

#include <array>
#include <iostream>

#include "tools/command/command.h"
#include "tools/command/filter_check.h"
#include "tools/command/space_arguments.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class CountsCommand : public Command {
  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    arguments.AddChoice("--by", by_, {"instruction", "method", "allocation"},
                        "Count instructions, method entries, or objects and bytes by class");
    spaces_.Declare(arguments);
    DeclarePart(arguments, part_);
  }

  int Run() override {
    CountsOperation counts(CountsOperation::ByNamed(by_), spaces_.space(), spaces_.rule(),
                           std::cout);
    FilterCheck check(spaces_.filter());
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    return check.Report(
        ReplayAndWarn(**reader, std::array<Operation*, 2>{&counts, &check}, {.part = part_}));
  }

  TraceArgument trace_;
  std::string by_ = "instruction";
  SpaceArguments spaces_;
  RunPart part_;
};

const RegisterCommand<CountsCommand> kCountsCommand("counts", "Print exact counts as TSV");

}  // namespace
}  // namespace startrail
