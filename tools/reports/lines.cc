// startrail report lines
#include <algorithm>
#include <map>

#include "tools/reports/line_report.h"

namespace startrail {
namespace {

class HotLines : public LineReport {
  struct Row {
    SourcePlace place;
    uint64_t bytecodes = 0;
    uint64_t executions = 0;  // of its most frequent instruction
  };

  std::vector<Need> events() const override { return {kNeedInstructions}; }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    if (absl::Status status = CheckOptions(schema); !status.ok()) return status;
    if (blames_app()) blame_ = &analysis.Use<BlameCounter>(rule().spaces);
    return Report::Prepare(schema, analysis);
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    Add(trace.program, profile);
    std::vector<Row> rows;
    rows.reserve(by_line_.size());
    for (auto& [key, row] : std::exchange(by_line_, {})) rows.push_back(std::move(row));
    std::ranges::stable_sort(rows, std::greater(), &Row::bytecodes);
    uint64_t whole = 0;
    for (const Row& row : rows) whole += row.bytecodes;

    TableBuilder<Row> table("Hot lines, of " + AmountWithUnit(kByBytecodes, whole) +
                                DescribeBlame(kByBytecodes, unblamed_),
                            std::move(rows));
    table.Count("bytecodes", &Row::bytecodes);
    table.Shares(&Row::bytecodes, whole);
    table.Count("executions", &Row::executions);
    table.Text(
        "line", [](const Row& row) { return row.place.FileAndLine(); }, TableColumn::kPeople);
    table.FileAndLine(&Row::place);
    table.Name(LabelKind::kMethod, [](const Row& row) { return row.place.method; });
    AddSource<Row>(table, &Row::place);
    return table.Build();
  }

  void Add(const Program& program, const Profile& profile) override {
    for (const auto& [id, method] : profile.methods) {
      if (method.counts.empty() || !Selects(program, id)) continue;
      if (blames_app() && !rule().spaces.Contains(Space::kApp, program.ClassOf(id))) continue;
      const MethodCode& code = *program.CodeOf(id);
      const std::vector<uint32_t> lines = LineNumbers(*code.file, code);
      std::map<uint32_t, Row> own;
      for (size_t i = 0; i < method.counts.size(); ++i) {
        if (method.counts[i] == 0) continue;
        Row& row = own[lines[i]];
        row.bytecodes += method.counts[i];
        row.executions = std::max(row.executions, method.counts[i]);
      }
      SourcePlace place = PlaceOf(program, {id, 0});
      for (const auto& [line, counts] : own) {
        place.line = line;
        Row& row = by_line_.try_emplace({KeyOf(place.method), line}, Row{place}).first->second;
        row.bytecodes += counts.bytecodes;
        row.executions += counts.executions;
      }
    }
    if (blame_ != nullptr) {
      for (const auto& [site, bytecodes] : blame_->library_bytecodes()) {
        const SourcePlace place = PlaceOf(program, site);
        (site.method == MethodId::kNone
             ? unblamed_
             : by_line_.try_emplace({KeyOf(place.method), place.line}, Row{place})
                   .first->second.bytecodes) += bytecodes;
      }
    }
  }

  const BlameCounter* blame_ = nullptr;
  std::map<std::pair<std::string, uint32_t>, Row> by_line_;
  uint64_t unblamed_ = 0;
};

const RegisterReport<HotLines> kLines("lines", "The hot source lines, by bytecodes");

}  // namespace
}  // namespace startrail
