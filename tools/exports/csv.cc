// startrail export csv: records, or one report.
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/bounded_cache.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/record_format.h"
#include "tools/exports/record_exporter.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

// One table for all the chosen types, with the columns of each. A reference has its name beside it.
class RecordLines {
 public:
  explicit RecordLines(const std::vector<const RecordType*>& types) {
    for (const char* name : {"event", "thread", "thread_name"}) Column(name);
    for (const RecordType* type : types) PlacesOf(*type);
  }

  std::string Header() const { return absl::StrJoin(header_, ",") + "\n"; }

  std::string Line(const Program& program, ThreadId thread, const Record& record) {
    std::vector<std::string> cells(header_.size());
    cells[0] = EscapeCsv(record.type->name);
    if (thread != ThreadId::kNone) {
      cells[1] = std::to_string(static_cast<uint64_t>(thread));
      cells[2] = NameOf(program, "Thread", static_cast<uint64_t>(thread));
    }
    const std::vector<std::pair<size_t, size_t>>& places = PlacesOf(*record.type);
    for (size_t i = 0; i < places.size(); ++i) {
      const Field& field = record.type->fields[i];
      const Value& value = record.values[i];
      cells[places[i].first] = CellText(field, value);
      if (!HasName(field) || value.number == 0) continue;
      cells[places[i].second] = NameOf(program, field.entity, value.number);
    }
    return absl::StrJoin(cells, ",") + "\n";
  }

 private:
  static bool HasName(const Field& field) {
    return field.role == FieldRole::kReference && field.type == FieldType::kUnsigned;
  }
  // ThreadStart has a thread_name of its own.
  static std::string ColumnName(const Field& field) {
    const bool taken =
        field.name == "event" || field.name == "thread" || field.name == "thread_name";
    return field.name + (taken ? "_field" : "");
  }

  static std::string CellText(const Field& field, const Value& value) {
    switch (field.type) {
      case FieldType::kString:
        return EscapeCsv(value.bytes);
      case FieldType::kBytes:
        return EscapeCsv(absl::Base64Escape({value.bytes.data(), value.bytes.size()}));
      case FieldType::kList:
        return EscapeCsv(ListText(value.bytes));
      case FieldType::kSigned:
        return std::to_string(static_cast<int64_t>(value.number));
      default:
        return std::to_string(value.number);
    }
  }

  size_t Column(const std::string& name) {
    const auto [column, added] = columns_.try_emplace(name, header_.size());
    if (added) header_.push_back(EscapeCsv(name));
    return column->second;
  }

  // For each field, the columns of its value and of its name.
  const std::vector<std::pair<size_t, size_t>>& PlacesOf(const RecordType& type) {
    const auto [places, added] = places_.try_emplace(&type);
    for (size_t i = 0; added && i < type.fields.size(); ++i) {
      const Field& field = type.fields[i];
      const size_t value = Column(ColumnName(field));
      places->second.emplace_back(value, HasName(field) ? Column(NameKey(field)) : 0);
    }
    return places->second;
  }

  // Threads are renamed, and methods are not.
  std::string NameOf(const Program& program, const std::string& entity, uint64_t id) {
    const auto escaped = [&](uint64_t key) { return EscapeCsv(program.NameOf(entity, key)); };
    return entity == "Method" ? method_names_.Get(id, escaped) : escaped(id);
  }

  std::vector<std::string> header_;
  absl::flat_hash_map<std::string, size_t> columns_;
  absl::flat_hash_map<const RecordType*, std::vector<std::pair<size_t, size_t>>> places_;
  BoundedCache<uint64_t, std::string> method_names_;
};

class CsvExporter : public RecordExporter {
  Traits traits() const override {
    if (!report_name_.empty()) return {.smaller = "--space"};
    return {.streams = true, .smaller = kSmaller};
  }

  void Declare(Arguments& arguments) override {
    std::vector<std::string> reports;
    for (const auto& [name, create] : Reports()) reports.push_back(name);
    arguments.AddChoice("--report", report_name_, reports,
                        "All rows of this report, and no records");
    RecordExporter::Declare(arguments);
  }

  absl::Status Resolve() override {
    if (absl::Status status = RecordExporter::Resolve(); !status.ok()) return status;
    if (report_name_.empty() || !narrowed()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "--report takes only --space, --app, --library, --thread and --under as filters");
  }

  std::vector<Need> events() const override {
    return report_name_.empty() ? std::vector<Need>() : Reports().at(report_name_)()->events();
  }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& out) override {
    if (!report_name_.empty()) {
      report_ = Reports().at(report_name_)();
      report_->Select(spaces_.space(), spaces_.rule());
      return report_->Prepare(schema, analysis);
    }
    const auto take = [this, &out](const Program& program, ThreadId thread, const Record& record) {
      out.Write(lines_->Line(program, thread, record));
    };
    const auto types = Choose(schema, analysis, out, /*entities=*/false, take);
    if (types.ok()) out.Write(lines_.emplace(*types).Header());
    return types.status();
  }

  bool TakesRetired() const override { return report_ == nullptr || report_->TakesRetired(); }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    if (report_ != nullptr) report_->OnRetire(trace, code);
  }

  absl::Status Finish(const TraceView& trace, const Profile& profile, ExportOutput& out) override {
    if (report_ == nullptr) return absl::OkStatus();
    if (!table_) table_ = report_->Tabulate(trace, profile);
    if (absl::Status status = report_->CheckFilters(trace.program, *table_); !status.ok())
      return status;
    WriteTable(*table_, "csv", UINT64_MAX, [&](std::string_view line) { return out.Write(line); });
    return absl::OkStatus();
  }

  std::string report_name_;
  std::optional<RecordLines> lines_;
  std::unique_ptr<Report> report_;
  std::optional<Table> table_;
};

const RegisterExporter<CsvExporter> kCsv("csv", "Records or one report, for a spreadsheet");

}  // namespace
}  // namespace startrail
