// startrail counts
#include "tools/analyzer/operations/counts.h"

#include <iostream>

#include "tools/command/space_arguments.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class CountsCommand : public TraceCommand {
  void Declare(Arguments& arguments) override {
    TraceCommand::Declare(arguments);
    arguments.AddChoice("--by", by_, {"instruction", "method", "allocation"},
                        "Count instructions, method entries, or objects and bytes by class");
    spaces_.Declare(arguments);
    DeclarePart(arguments, part_);
  }

  int Read(TraceReader& reader) override {
    CountsOperation counts(CountsOperation::ByNamed(by_), spaces_.space(), spaces_.rule(),
                           std::cout);
    return ReplayAndWarn(reader, {&counts}, {.part = part_}, spaces_.filter());
  }

  std::string by_ = "instruction";
  SpaceArguments spaces_;
  RunPart part_;
};

const RegisterCommand<CountsCommand> kCountsCommand("counts", "Print exact counts as TSV");

}  // namespace
}  // namespace startrail
