// startrail stack
#include <iostream>

#include "tools/analyses/source_places.h"
#include "tools/analyzer/seek/index_file.h"
#include "tools/analyzer/seek/stacks.h"
#include "tools/command/command.h"
#include "tools/command/progress.h"
#include "tools/command/trace_argument.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {
namespace {

Table TableOfStacks(const Stacks& stacks, const Program& program) {
  Table table{ColumnsNamed({"class", "method", "descriptor", "line", "place", "values", "thread"})};
  table.title = "Frames, innermost first";
  for (const auto& [thread, frames] : stacks) {
    for (const PlacedFrame& frame : frames) {
      const MethodInfo& method = program.Method(frame.method);
      const uint64_t line = frame.offset ? PlaceOf(program, {frame.method, *frame.offset}).line : 0;
      table.rows.push_back({program.ClassOf(frame.method).name, method.name, method.descriptor,
                            line == 0 ? TableCell() : CellOf(line),
                            frame.place.empty() ? TableCell() : frame.place, TableCell(),
                            program.Thread(thread).name});
    }
  }
  return table;
}

class StackCommand : public Command {
  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    arguments.Add("--at", place_,
                  "A call such as a.B.parse#1000 or a.B.parse#last, a time such as 1.5s, or end");
    arguments.Add("--thread", threads_,
                  "Only the threads with this name or id, and their calls; may be repeated");
    table_.Declare(arguments);
  }

  int Run() override {
    if (place_.empty()) return FailUsage("--at PLACE is required; see startrail stack --help");
    const absl::StatusOr<Place> place = ParsePlace(place_);
    if (!place.ok()) return FailUsage("--at: " + std::string(place.status().message()));
    ReadOptions options = InteractiveReadOptions(trace_.only());
    options.save_stream = true;
    const auto reader = TraceReader::Open(trace_.name(), options);
    if (!reader.ok()) return FailToOpen(reader.status());
    const absl::StatusOr<SeekIndex> index = LoadOrBuildIndex(**reader);
    EndProgress();
    if (!index.ok()) return Fail(index.status());
    for (const std::string& problem : index->problems()) Warn(problem);
    for (const std::string& note : index->notes()) Warn(note);
    const Program program = ProgramOf(*index, (*reader)->header().schema);
    const absl::StatusOr<Stacks> stacks = FindStacks(**reader, *index, program, *place, threads_);
    if (stacks.ok()) table_.Write(TableOfStacks(*stacks, program), std::cout);
    const int code = stacks.ok() ? kExitOk : Fail(stacks.status());
    return index->problems().empty() ? code : kExitDamaged;
  }

  TraceArgument trace_;
  std::string place_;
  std::vector<std::string> threads_;
  TableArguments table_;
};

const RegisterCommand<StackCommand> kStack(
    "stack", "Print the call stack at a call, at a time or at the end");

}  // namespace
}  // namespace startrail
