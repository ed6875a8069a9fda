// startrail report each
#include <algorithm>
#include <iostream>

#include "tools/each/call_columns.h"
#include "tools/gate/measured_runs.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {
namespace {

Table TabulateCalls(const CallTable& calls, bool as_text, bool by_argument) {
  using enum TableColumn::Audience;
  Table table{.columns = {}, .title = "The cost of each method's calls, with all that they call"};
  for (const char* name : {"class", "method", "descriptor"})
    table.columns.push_back({name, TableColumn::kText, kPrograms});
  for (std::string name : kCallColumns) {
    // A screen has no room for the unit in each heading.
    if (as_text) name.resize(std::min(name.size(), name.find("_bytecodes")));
    table.columns.push_back({name, TableColumn::kCount});
  }
  table.columns.push_back({"method", TableColumn::kText, kPeople});
  if (by_argument) table.columns.push_back({"argument"});
  for (const CallRow* row : calls.Ranked()) {
    const Label& label = row->label;
    TableRow& cells =
        table.rows.emplace_back(TableRow{label.class_name, label.method, label.descriptor});
    for (const std::optional<uint64_t> figure : FiguresOf(*row, calls))
      cells.push_back(figure ? CellOf(*figure) : TableCell());
    cells.emplace_back(label.name);
    if (by_argument) cells.push_back(row->argument ? TableCell(*row->argument) : TableCell());
  }
  return table;
}

class ReportEach : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("TRACE", traces_, "One trace in any of its forms, or those of a build's JVMs");
    arguments.Add("--only", only_, "Read just the named parts of split traces");
    calls_.Declare(arguments);
    arguments.Add("--by-arg", by_argument_, "Give a row to each value of this argument, from 1");
    spaces_.DeclareRule(arguments);
    DeclarePart(arguments, part_);
    output_.Declare(arguments);
  }

  int Run() override {
    if (by_argument_ == 0) return FailUsage("--by-arg counts the arguments from 1");
    const bool by_argument = by_argument_ != UINT64_MAX;
    CallMeter meter{calls_.choice(), spaces_.rule(), part_};
    if (by_argument) meter.choice.by_argument = by_argument_;
    std::vector<MeasuredRun> runs = meter.Measure(traces_, only_);
    DropBystanders(runs, /*unless_damaged=*/true);
    CallTable sum;
    const int code = MergeAndWarn(runs, meter.choice, sum);
    if (by_argument && !sum.rows.empty() &&
        std::ranges::none_of(sum.rows, [](auto& row) { return row.second.argument.has_value(); })) {
      return Fail(
          absl::NotFoundError("--by-arg: the trace has no such argument of these calls; "
                              "record them with the agent option values=METHOD"));
    }
    if (std::ranges::any_of(runs, &MeasuredRun::is_read))
      output_.Write(TabulateCalls(sum, output_.is_text(), by_argument), std::cout);
    return code;
  }

  std::vector<std::string> traces_;
  bool only_ = false;
  uint64_t by_argument_ = UINT64_MAX;
  CallArguments calls_;
  SpaceArguments spaces_;
  RunPart part_;
  TableArguments output_;
};

const RegisterCommand<ReportEach> kReportEach("report each",
                                              "The exact cost of each test, or of each call");

}  // namespace
}  // namespace startrail
