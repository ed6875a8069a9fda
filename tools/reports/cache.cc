// startrail report cache
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tools/command/progress.h"
#include "tools/graph/cache_misses.h"
#include "tools/reports/object_graph_report.h"

namespace startrail {
namespace {

class CacheReport : public ObjectGraphReport<StoredGraph> {
  using Row = std::pair<CacheMisses::Key, CacheCounts>;

  void Declare(Arguments& arguments) override {
    arguments.Add("--cache", levels_,
                  "A level as SIZE:WAYS:LINE, by default 32k:8:64; repeat it for the next");
    arguments.AddChoice(
        "--by", by_, {"line", "allocation"},
        "Count at the line of the access, or at the site that allocated its object");
  }

  absl::Status Resolve() override {
    shapes_.clear();
    for (const std::string& levels : levels_) {
      for (const absl::string_view level : absl::StrSplit(levels, absl::ByAnyChar(",+"))) {
        const absl::StatusOr<CacheShape> shape = CacheShape::Parse(std::string(level));
        if (!shape.ok()) return shape.status();
        shapes_.push_back(*shape);
      }
    }
    if (shapes_.size() <= CacheLevels::kMostLevels) return absl::OkStatus();
    return absl::InvalidArgumentError("--cache takes at most four levels");
  }

  Table Tabulate(const TraceView& trace, const Profile& /*profile*/) override {
    if (shapes_.empty()) shapes_ = {{32 << 10, 8, 64}};
    ShowProgress("simulating");
    const auto selects = [&](MethodId method) { return Selects(trace.program, method); };
    const CacheMisses misses = SimulateCaches(*graph_, {shapes_, by_ != "line", selects});
    EndProgress();
    status_ = misses.status;
    std::vector<Row> rows(misses.rows.begin(), misses.rows.end());
    std::ranges::stable_sort(rows, std::greater(), [](const Row& row) {
      return std::pair(row.second.misses, row.second.accesses);
    });
    CacheCounts whole;
    for (const Row& row : rows) whole += row.second;

    std::string title =
        absl::StrCat("A model, not a measurement: ", WithSeparators(whole.misses[0]), " misses in ",
                     WithSeparators(whole.accesses), " accesses, with ");
    for (const CacheShape& shape : shapes_)
      absl::StrAppend(&title, &shape == shapes_.data() ? "" : ", then ", shape.Describe());
    TableBuilder<Row> table(title, std::move(rows));
    AddColumns(table);
    return table.Build();
  }

  void AddColumns(TableBuilder<Row>& table) const {
    using enum TableColumn::Audience;
    const auto place = [](const Row& row) { return row.first.first; };
    table.Text(
        "class", [&](const Row& row) { return place(row).method.class_name; }, kPrograms);
    table.Text(
        "method", [&](const Row& row) { return place(row).method.method; }, kPrograms);
    table.Add({"line", TableColumn::kCount, kPrograms}, [&](const Row& row) {
      return place(row).line == 0 ? TableCell() : CellOf(uint64_t{place(row).line});
    });
    table.Count("accesses", [](const Row& row) { return row.second.accesses; });
    for (size_t level = 0; level < shapes_.size(); ++level) {
      table.Count(level == 0 ? "misses" : absl::StrCat("misses_", level + 1),
                  [&](const Row& row) { return row.second.misses[level]; });
    }
    table.Share("miss_rate",
                [](const Row& row) { return Divide(row.second.misses[0], row.second.accesses); });
    if (by_ != "line") table.Text("allocated", [](const Row& row) { return row.first.second; });
    table.Text(
        "descriptor", [&](const Row& row) { return place(row).method.descriptor; }, kPrograms);
    table.Text(
        "where",
        [&](const Row& row) {
          const SourcePlace at = place(row);
          return at.method.name + (at.line == 0 ? "" : " ") + at.FileAndLine();
        },
        kPeople);
  }

  std::vector<std::string> levels_;
  std::string by_ = "line";
  std::vector<CacheShape> shapes_;
};

const RegisterReport<CacheReport> kCache("cache", "Where a model of the cache misses");

}  // namespace
}  // namespace startrail
