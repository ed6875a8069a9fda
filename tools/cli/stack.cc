// startrail stack
#include <iostream>

#include "tools/command/blame_arguments.h"
#include "tools/command/indexed_trace.h"
#include "tools/reports/profile_arguments.h"
#include "tools/reports/stack_table.h"

namespace startrail {
namespace {

// Nothing unless the cursor stands at a throw.
std::string DescribeThrow(const Cursor& cursor) {
  const std::optional<Record> thrown = cursor.RecordIf("ExceptionThrow");
  if (!thrown) return "";
  const Program& program = cursor.run().program();
  const std::optional<std::string> message = MessageAt(cursor);
  return ", at the throw of " + program.Class(ClassId{thrown->Get("class_id").number}).name +
         (message ? ": " + ValuesAsText(program, *message) : "");
}

class StackCommand : public Command {
  void Declare(Arguments& arguments) override {
    name_.Declare(arguments);
    arguments.Add("--at", place_, kPlaceHelp);
    DeclareThreads(arguments, threads_);
    DeclareSourcePath(arguments, source_path_);
    table_.Declare(arguments);
  }

  int Run() override {
    if (place_.empty()) return FailUsage("--at PLACE is required; see startrail stack --help");
    IndexedTrace trace;
    SourceLines sources;
    if (const int code = trace.SetPlace(place_); code != kExitOk) return code;
    if (const absl::Status status = sources.Open(source_path_); !status.ok()) return Fail(status);
    if (const int code = trace.Open(name_.name(), name_.only(), threads_); code != kExitOk)
      return code;
    const absl::StatusOr<std::vector<Moment>> moments =
        FindMoments(trace.run(), trace.place().value_or(Place()));
    if (!moments.ok()) return trace.Conclude(moments.status());
    Stacks stacks;
    std::string thrown;
    for (const Moment moment : *moments) {
      Cursor cursor(trace.run(), moment);
      thrown = DescribeThrow(cursor);
      stacks[cursor.thread()] = FramesOf(cursor);
    }
    Table table = TableOfStacks(stacks, trace.run().program(), sources);
    table.title += thrown;
    if (trace.run().status().ok()) table_.Write(table, std::cout);
    return trace.Conclude(absl::OkStatus());
  }

  TraceArgument name_;
  std::string place_;
  std::vector<std::string> threads_;
  std::vector<std::string> source_path_;
  TableArguments table_;
};

const RegisterCommand<StackCommand> kStack("stack", "Print the call stack at one moment");

}  // namespace
}  // namespace startrail
