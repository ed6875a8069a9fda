// startrail export sqlite: records, reports and metrics in one database.
#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "proto/container/command_line.h"
#include "tools/exports/record_exporter.h"
#include "tools/exports/sqlite_tables.h"
#include "tools/reports/metric_numbers.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

class SqliteExporter : public RecordExporter {
  Traits traits() const override { return {.binary = true, .streams = true, .smaller = kSmaller}; }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& out) override {
    const auto take = [this, &out](const Program& /*program*/, ThreadId thread,
                                   const Record& record) {
      out.Charge(SqliteTables::SizeOf(record));
      if (!out.is_rehearsal()) tables_->Add(thread, record);
    };
    const auto types = Choose(schema, analysis, out, /*entities=*/true, take);
    if (!types.ok() || out.is_rehearsal()) return types.status();

    if (selects_within_types()) {
      out.Note(
          "--class, --method, --from and --to select records; the reports and metrics ignore them");
    }
    absl::StatusOr<std::unique_ptr<SqliteTables>> tables = SqliteTables::Create();
    if (!tables.ok()) return tables.status();
    tables_ = *std::move(tables);
    for (const RecordType& type : schema.types) {
      const bool chosen = std::ranges::find(*types, &type) != types->end();
      if (chosen || type.kind == RecordKind::kEntity) tables_->AddType(type);
    }
    for (const auto& [name, create] : Reports()) {
      std::unique_ptr<Report> report = create();
      report->Select(spaces_.space(), spaces_.rule());
      if (report->Prepare(schema, analysis).ok()) reports_[name] = std::move(report);
    }
    metrics_ = &analysis.Use<MetricsOperation>(spaces_.rule());
    return absl::OkStatus();
  }

  bool TakesRetired() const override {
    return std::ranges::all_of(reports_, [](auto& entry) { return entry.second->TakesRetired(); });
  }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    for (const auto& [name, report] : reports_) report->OnRetire(trace, code);
  }

  absl::Status Finish(const TraceView& trace, const Profile& profile, ExportOutput& out) override {
    tables_->Add("trace", About(trace));
    tables_->Add("metrics", MetricTable());
    for (const auto& [name, report] : reports_) {
      tables_->Add("report_" + name, report->Tabulate(trace, profile));
    }
    return tables_->CopyTo(out);
  }

  Table About(const TraceView& trace) const {
    const TraceHeader& header = trace.header;
    std::vector<TableColumn> columns = ColumnsNamed({"jvm", "command_line", "spec"});
    columns.push_back({"start_unix_nanos", TableColumn::kCount});
    columns.push_back({"complete", TableColumn::kCount});
    const TableRow row = {header.jvm, ShareableCommandLine(header.command_line),
                          header.expanded_spec, CellOf(header.start_unix_nanos),
                          int64_t{metrics_->report().complete}};
    return {columns, {row}};
  }

  Table MetricTable() const {
    TableBuilder<MetricNumber> table("", NumbersOf(metrics_->report()));
    table.Text("space", [](const MetricNumber& row) { return SpaceName(row.space); });
    table.Text("metric", &MetricNumber::metric);
    table.Text("bin", &MetricNumber::bin);
    table.Add({"value", TableColumn::kReal}, &MetricNumber::value);
    return table.Build();
  }
  std::unique_ptr<SqliteTables> tables_;
  std::map<std::string, std::unique_ptr<Report>> reports_;
  const MetricsOperation* metrics_ = nullptr;
};

const RegisterExporter<SqliteExporter> kSqlite("sqlite", "Records, reports and metrics, for SQL");

}  // namespace
}  // namespace startrail
