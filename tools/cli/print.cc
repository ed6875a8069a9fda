// startrail print
#include <iostream>

#include "tools/analyses/costs.h"
#include "tools/analyzer/model/pattern_matches.h"
#include "tools/analyzer/operations/printer.h"
#include "tools/cli/line_listing.h"
#include "tools/command/blame_arguments.h"
#include "tools/command/indexed_trace.h"
#include "tools/command/space_arguments.h"
#include "tools/walk/surrounding_records.h"

namespace startrail {
namespace {

class PrintCommand : public Command {
  void Declare(Arguments& arguments) override {
    name_.Declare(arguments);
    arguments.AddChoice("--format", format_, {"text", "jsonl", "tsv", "csv"},
                        "How to write each line; the last two go with --lines");
    arguments.Add("--event", filter_.events, "Only these record types; a glob, may be repeated");
    arguments.Add("--class", filter_.classes, "Only records in or about these classes; likewise");
    arguments.Add("--method", filter_.methods,
                  "Only records in these methods, as name, a.b.C.name or a.b.C.name(I)V; likewise");
    spaces_.Declare(arguments);
    DeclarePart(arguments, part_);
    arguments.Add("--before", before_, "With --at, so many rows of its thread before that moment");
    arguments.Add("--after", after_, "And so many after it");
    arguments.Add("--lines", lines_, "Give a row for each of your source lines, and no records");
    arguments.Add("--with-library", with_library_, "With --lines, the library's lines too");
    DeclareSourcePath(arguments, source_path_);
    arguments.Add("-n,--limit", filter_.limit, "Stop after this many records");
    arguments.Add("--all", filter_.with_entities, "Print entities and tables too");
    arguments.Add("--no-ids", no_ids_, "Leave out ids, which differ from run to run");
    arguments.Add("--no-times", no_times_, "Leave out clock readings");
  }

  int Run() override {
    filter_ = spaces_.filter(filter_);
    if (!lines_ && (format_.ends_with("sv") || with_library_ || !source_path_.empty()))
      return FailUsage("--format tsv and csv, --with-library and --source-path go with --lines");
    if (lines_ || Given(before_) || Given(after_)) return PrintAtPlace();
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = name_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    if (const absl::Status status = filter_.Check((*reader)->header().schema); !status.ok())
      return Fail(status);
    Printer printer(filter_, record_format(), std::cout);
    return ReplayAndWarn(**reader, {&printer}, {.part = part_}, filter_);
  }

  int PrintAtPlace() {
    if (part_.at.empty() && !lines_) return FailUsage("--before and --after go with --at PLACE");
    if (!part_.under.empty())
      return FailUsage("--under goes with neither --lines, --before nor --after");
    if (lines_ && !(filter_.events.empty() && filter_.classes.empty() && filter_.methods.empty()))
      return FailUsage("--lines prints no records; --app chooses whose lines it shows");
    IndexedTrace trace;
    SourceLines sources;
    if (const int code = trace.SetPlace(part_.at); code != kExitOk) return code;
    if (const absl::Status status = sources.Open(source_path_); !status.ok()) return Fail(status);
    if (const int code = trace.Open(name_.name(), name_.only(), part_.threads); code != kExitOk)
      return code;
    IndexedRun& run = trace.run();
    const absl::Status status = JoinFailures(
        {lines_ ? RefuseIfUnmet(UnmetNeeds(run.schema(), std::array{kNeedInstructionOrder}))
                : filter_.Check(run.schema()),
         filter_.Check(run.program())});
    if (!status.ok()) return trace.Conclude(status);
    const absl::StatusOr<Cursor> cursor = FindOne(run, trace.place(), filter_.rule);
    if (!cursor.ok()) return trace.Conclude(cursor.status());
    if (!lines_) {
      PrintAround(*cursor, Given(before_).value_or(0), Given(after_).value_or(0), filter_,
                  record_format(), std::cout);
    } else if (cursor->stack().empty()) {
      return trace.Conclude(absl::NotFoundError("--at: no call is under way there"));
    } else {
      LineListing{Given(before_), Given(after_), Given(filter_.limit),
                  format_,        filter_.rule,  with_library_ || spaces_.given() == Space::kWhole}
          .Write(*cursor, sources, std::cout);
    }
    return trace.Conclude(absl::OkStatus());
  }

  static std::optional<uint64_t> Given(uint64_t number) {
    return number == UINT64_MAX ? std::nullopt : std::optional(number);
  }
  RecordFormat record_format() const {
    return {.json = format_ == "jsonl", .ids = !no_ids_, .times = !no_times_};
  }

  TraceArgument name_;
  std::string format_ = "text";
  PrintFilter filter_;
  SpaceArguments spaces_;
  RunPart part_;
  uint64_t before_ = UINT64_MAX;
  uint64_t after_ = UINT64_MAX;
  bool lines_ = false;
  bool with_library_ = false;
  std::vector<std::string> source_path_;
  bool no_ids_ = false;
  bool no_times_ = false;
};

const RegisterCommand<PrintCommand> kPrintCommand(
    "print", "Print the records of a trace, or the lines that ran");

}  // namespace
}  // namespace startrail
