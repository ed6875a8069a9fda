// startrail print
#include <iostream>

#include "tools/analyzer/operations/printer.h"
#include "tools/command/space_arguments.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class PrintCommand : public TraceCommand {
  void Declare(Arguments& arguments) override {
    TraceCommand::Declare(arguments);
    arguments.AddChoice("--format", format_, {"text", "jsonl"}, "How to write each line");
    arguments.Add("--event", filter_.events, "Only these record types; a glob, may be repeated");
    arguments.Add("--class", filter_.classes, "Only records in or about these classes; likewise");
    arguments.Add("--method", filter_.methods,
                  "Only records in these methods, as name, a.b.C.name or a.b.C.name(I)V; likewise");
    spaces_.Declare(arguments);
    DeclarePart(arguments, part_);
    arguments.Add("-n,--limit", filter_.limit, "Stop after this many records");
    arguments.Add("--all", filter_.with_entities, "Print entities and tables too");
    arguments.Add("--no-ids", no_ids_, "Leave out ids, which differ from run to run");
    arguments.Add("--no-times", no_times_, "Leave out clock readings");
  }

  int Read(TraceReader& reader) override {
    if (const absl::Status status = filter_.Check(reader.header().schema); !status.ok()) {
      return Fail(status);
    }
    filter_ = spaces_.filter(filter_);
    Printer printer(filter_, {.json = format_ == "jsonl", .ids = !no_ids_, .times = !no_times_},
                    std::cout);
    return ReplayAndWarn(reader, {&printer}, {.part = part_}, filter_);
  }

  std::string format_ = "text";
  PrintFilter filter_;
  SpaceArguments spaces_;
  RunPart part_;
  bool no_ids_ = false;
  bool no_times_ = false;
};

const RegisterCommand<PrintCommand> kPrintCommand("print", "Print the records of a trace");

}  // namespace
}  // namespace startrail
