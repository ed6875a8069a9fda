// startrail report
#include "tools/reports/report.h"

#include "tools/cli/space_arguments.h"
#include "tools/cli/trace_argument.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {
namespace {

class ReportCommand : public Command {
 public:
  explicit ReportCommand(std::unique_ptr<Report> report) : report_(std::move(report)) {}

  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    report_->Declare(arguments);
    spaces_.Declare(arguments);
    output_.Declare(arguments);
  }

  int Run() override {
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    Analysis analysis;
    report_->Select(spaces_.space().value_or(Space::kWhole), spaces_.rule());
    const absl::Status status = report_->Prepare((*reader)->header().schema, analysis);
    if (!status.ok()) return Fail(status);
    return analysis.Run(**reader, [&](const TraceView& trace, const Profile& profile) {
      const Sheet sheet = report_->Tabulate(trace, profile);
      output_.is_text() ? report_->WriteText(sheet, output_.limit()) : output_.Write(sheet);
    });
  }

 private:
  std::unique_ptr<Report> report_;
  TraceArgument trace_;
  SpaceArguments spaces_;
  SheetArguments output_;
};

const RegisterCommandGroup kReportGroup("report", "Show hot code, callers, allocations or locks");

}  // namespace

std::map<std::string, CreateReport>& Reports() {
  static std::map<std::string, CreateReport> reports;
  return reports;
}

std::unique_ptr<Command> NewReportCommand(std::unique_ptr<Report> report) {
  return std::make_unique<ReportCommand>(std::move(report));
}

}  // namespace startrail
