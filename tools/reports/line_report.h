// What the reports share whose rows are places in the source.
#pragma once

#include <string>

#include "tools/analyses/blame_counter.h"
#include "tools/command/blame_arguments.h"
#include "tools/reports/report.h"
#include "tools/sources/source_lines.h"

namespace startrail {

class LineReport : public Report {
 public:
  void Declare(Arguments& arguments) override { options_.Declare(arguments); }
  bool TakesRetired() const override { return true; }

  absl::Status CheckFilters(const Program& program, const Table& table) const override {
    if (blames_app() && table.rows.empty())
      return absl::NotFoundError("--blame app found nothing that the application did or asked for");
    return Report::CheckFilters(program, table);
  }

 protected:
  bool blames_app() const { return options_.blames_app(); }

  absl::Status CheckOptions(const Schema& schema) {
    if (blames_app() && rule().space == Space::kLib)
      return absl::InvalidArgumentError("--blame app leaves no row for --space lib");
    absl::Status status = sources_.Open(options_.source_path);
    if (blames_app()) status.Update(CheckBlame(schema));
    return status;
  }

  // Ends a title.
  std::string DescribeBlame(const Measure& measure, uint64_t unblamed) const {
    if (!blames_app()) return "";
    return ", with the library's at the line that asked; " + AmountWithUnit(measure, unblamed) +
           " had no such line";
  }

  template <typename Row>
  void AddSource(TableBuilder<Row>& table, const std::function<SourcePlace(const Row&)>& place) {
    if (sources_.empty()) return;
    table.Text("source", [&](const Row& row) {
      const SourcePlace at = place(row);
      return sources_.Text(at.path, at.line);
    });
  }

 private:
  BlameArguments options_;
  SourceLines sources_;
};

}  // namespace startrail
