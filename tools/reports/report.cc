// startrail report
#include "tools/reports/report.h"

#include <algorithm>

#include "tools/command/filter_check.h"
#include "tools/command/space_arguments.h"
#include "tools/reports/command_operation.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {
namespace {

class ReportOperation : public CommandOperation {
 public:
  ReportOperation(std::unique_ptr<Report> report, std::ostream& out)
      : report_(std::move(report)), out_(out) {}

  void Declare(Arguments& arguments) override {
    report_->Declare(arguments);
    spaces_.Declare(arguments);
    output_.Declare(arguments);
  }

  absl::Status Resolve() override { return report_->Resolve(); }
  std::vector<Need> events() const override { return report_->events(); }

  int Prepare(const Schema& schema) override {
    report_->Select(spaces_.space(), spaces_.rule());
    check_ = &Use<FilterCheck>(spaces_.filter());
    const absl::Status status = report_->Prepare(schema, *this);
    return status.ok() ? kExitOk : Fail(status);
  }

  bool TakesRetired() const override { return report_->TakesRetired(); }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    report_->OnRetire(trace, code);
  }

  void Finish(const TraceView& trace, const Profile& profile,
              const Coverage& /*coverage*/) override {
    const Table table = report_->Tabulate(trace, profile);
    output_.is_text() ? report_->WriteText(table, output_.limit(), out_)
                      : output_.Write(table, out_);
    unmatched_ = report_->CheckFilters(trace.program, table);
  }

  int Close(int code) override {
    out_.flush();
    const int own = check_->Report(kExitOk);
    return std::max(code, own != kExitOk || unmatched_.ok() ? own : Fail(unmatched_));
  }

 private:
  std::unique_ptr<Report> report_;
  std::ostream& out_;
  SpaceArguments spaces_;
  TableArguments output_;
  const FilterCheck* check_ = nullptr;
  absl::Status unmatched_;
};

const RegisterCommandGroup kReportGroup("report", "Show hot code, callers, allocations or locks");

}  // namespace

absl::Status Report::Prepare(const Schema& schema, Analysis& analysis) {
  absl::Status status = RefuseIfUnmet(UnmetNeeds(schema, events(), {.of_profile = true}));
  if (status.ok()) analysis.UseProfile();
  return status;
}

void Report::OnRetire(const TraceView& trace, const RetiredCode& code) {
  selected_earlier_ = SelectsTracedCode(trace.program);
  Add(trace.program, code.profile);
}

bool Report::SelectsTracedCode(const Program& program) const {
  const auto is_selected = [&](MethodId id) { return Selects(program, id); };
  return selected_earlier_ || std::ranges::any_of(TracedMethods(program), is_selected);
}

absl::Status Report::CheckFilters(const Program& program, const Table& table) const {
  return CheckWorkIn(rule_.space, !table.rows.empty() || SelectsTracedCode(program));
}

std::map<std::string, CreateReport>& Reports() {
  static std::map<std::string, CreateReport> reports;
  return reports;
}

void AddReport(const std::string& name, const char* summary, CreateReport create,
               bool needs_graph) {
  Reports()[name] = create;
  CommandOperation::Register(
      "report", name, summary,
      [create](std::ostream& out) { return std::make_unique<ReportOperation>(create(), out); },
      needs_graph);
}

}  // namespace startrail
