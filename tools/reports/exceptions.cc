// startrail report exceptions
#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "tools/analyses/thrown_exceptions.h"
#include "tools/analyzer/model/throws.h"
#include "tools/analyzer/model/values.h"
#include "tools/reports/report.h"

namespace startrail {
namespace {

class ExceptionsReport : public Report {
  using Key = std::tuple<std::string, SourcePlace, SourcePlace>;
  using Row = std::pair<Key, ThrownExceptions::Group>;

  // An export does not come here, and so has no messages.
  void Declare(Arguments& /*arguments*/) override { shows_messages_ = true; }

  std::vector<Need> events() const override {
    return {{kThrowRecord, "class_id"},
            {kThrowRecord, "method_id"},
            {kThrowRecord, "offset"},
            {"ExceptionCatch", "method_id"},
            {"ExceptionCatch", "offset"}};
  }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    absl::Status status = RefuseIfUnmet(UnmetNeeds(schema, events()));
    if (status.ok()) thrown_ = &analysis.Use<ThrownExceptions>();
    return status;
  }

  bool TakesRetired() const override { return true; }
  void Add(const Program& program, const Profile& /*profile*/) override {
    const Hierarchy hierarchy(program);
    for (auto [key, group] : thrown_->TakeGroups()) {
      const auto& [class_id, thrown, caught] = key;
      if (!Selects(program, thrown.method) && caught.method != MethodId::kNone &&
          !Selects(program, caught.method)) {
        continue;
      }
      const std::string& name = program.Class(class_id).name;
      for (const auto& [other, count] :
           group.first.earlier ? *group.first.earlier : std::map<ClassId, uint64_t>()) {
        if (other != class_id && IsOrExtends(program, hierarchy, other, name))
          group.first.number += count;
      }
      ThrownExceptions::Group& sum =
          merged_[{name, PlaceOf(program, thrown), PlaceOf(program, caught)}];
      sum.count += group.count;
      if (group.first.order < sum.first.order) sum.first = group.first;
    }
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    const Program& program = trace.program;
    Add(program, profile);
    std::vector<Row> rows(merged_.begin(), merged_.end());
    // What nobody caught comes first, as it is most likely the failure.
    std::ranges::sort(rows, {}, [](const Row& row) {
      return std::tuple(!std::get<2>(row.first).method.name.empty(), ~row.second.count,
                        row.second.first.order);
    });

    TableBuilder<Row> table("Exceptions, by where they were thrown and last caught",
                            std::move(rows));
    const auto thrown = [](const Row& row) { return std::get<1>(row.first); };
    const auto caught = [](const Row& row) { return std::get<2>(row.first); };
    const auto briefly = [](const SourcePlace& at) {
      if (at.method.name.empty()) return std::string("nowhere");
      const std::string& owner = at.method.class_name;
      return owner.substr(owner.rfind('.') + 1) + "." + at.method.method +
             (at.line == 0 ? "" : absl::StrCat(":", at.line));
    };
    table.Count("count", [](const Row& row) { return row.second.count; });
    table.Text(
        "exception", [](const Row& row) { return std::get<0>(row.first); }, TableColumn::kPrograms);
    table.Text("place", [](const Row& row) {
      return absl::StrCat(std::string(kThrowPrefix), std::get<0>(row.first), "#",
                          row.second.first.number);
    });
    table.Text(
        "thrown in", [&](const Row& row) { return briefly(thrown(row)); }, TableColumn::kPeople);
    table.Text(
        "caught in", [&](const Row& row) { return briefly(caught(row)); }, TableColumn::kPeople);
    table.SiteParts(thrown, "");
    table.SiteParts(caught, "caught_");
    if (shows_messages_ && trace.header.schema.Find(kMessageRecord) != nullptr) {
      table.Text("message", [&](const Row& row) {
        return ValuesAsText(program, row.second.first.message.value_or(""));
      });
    }
    return table.Build();
  }

  // A run may well have none.
  absl::Status CheckFilters(const Program& /*program*/, const Table& /*table*/) const override {
    return absl::OkStatus();
  }

  ThrownExceptions* thrown_ = nullptr;
  std::map<Key, ThrownExceptions::Group> merged_;
  bool shows_messages_ = false;
};

const RegisterReport<ExceptionsReport> kExceptions(
    "exceptions", "Where exceptions were thrown, and who caught them");

}  // namespace
}  // namespace startrail
