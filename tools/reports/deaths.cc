// startrail report deaths
#include <cmath>

#include "tools/command/progress.h"
#include "tools/graph/site_deaths.h"
#include "tools/reports/object_graph_report.h"

namespace startrail {
namespace {

class DeathsReport : public ObjectGraphReport<GraphWithoutUses> {
  struct Point {
    const SiteDeaths* site;
    uint64_t age;
    uint64_t alive;
  };

  void Declare(Arguments& arguments) override {
    arguments.Add("--survival", survival_,
                  "Give how many objects outlive each age: of all, and then of each site");
  }

  Table Tabulate(const TraceView& /*trace*/, const Profile& /*profile*/) override {
    ShowProgress("finding deaths");
    DeathsBySite found = FindDeaths(*graph_, /*with_medians=*/!survival_);
    EndProgress();
    status_ = found.status;
    std::erase_if(found.sites, [&](const SiteDeaths& site) {
      return !rule().spaces.Contains(rule().space, site.owner);
    });
    SiteDeaths whole;
    for (const SiteDeaths& site : found.sites) whole.lifetimes += site.lifetimes;
    const std::string of = ", of " + AmountWithUnit(kByObjects, whole.lifetimes.count) + " in " +
                           AmountWithUnit(kByAllocation, whole.lifetimes.bytes) +
                           "; times are in bytes allocated meanwhile";
    if (!survival_) return TabulateSites("Exact lifetimes" + of, std::move(found.sites));
    found.sites.insert(found.sites.begin(), whole);
    return TabulateSurvival("Survival" + of, found.sites);
  }

  // For programs, the site comes first.
  template <typename Row>
  static void StartWithSite(TableBuilder<Row>& table,
                            const std::function<const SiteDeaths&(const Row&)>& site) {
    table.SiteWithoutLine([&](const Row& row) { return site(row).place; }, "");
    table.Text(
        "allocated", [&](const Row& row) { return site(row).allocated; }, TableColumn::kPrograms);
  }

  template <typename Row>
  static void EndWithSite(TableBuilder<Row>& table,
                          const std::function<const SiteDeaths&(const Row&)>& site) {
    table.Text(
        "allocated", [&](const Row& row) { return site(row).allocated; }, TableColumn::kPeople);
    table.ReadableSite([&](const Row& row) { return site(row).place; });
    table.FileAndLine([&](const Row& row) { return site(row).place; });
  }

  static Table TabulateSites(std::string title, std::vector<SiteDeaths> sites) {
    using Row = SiteDeaths;
    const auto itself = [](const Row& row) -> const Row& { return row; };
    TableBuilder<Row> table(std::move(title), std::move(sites));
    const auto of_dead = [&](const char* name, const std::function<double(const Row&)>& figure) {
      table.Add({name, TableColumn::kCount}, [&](const Row& row) {
        return row.lifetimes.died == 0 ? TableCell()
                                       : TableCell(int64_t{std::llround(figure(row))});
      });
    };
    StartWithSite<Row>(table, itself);
    table.Count("count", [](const Row& row) { return row.lifetimes.count; });
    table.Count("died", [](const Row& row) { return row.lifetimes.died; });
    of_dead("mean_lifetime",
            [](const Row& row) { return row.lifetimes.mean_lifetime().value_or(0); });
    of_dead("median_lifetime", [](const Row& row) { return row.median; });
    of_dead("max_lifetime", [](const Row& row) { return row.lifetimes.longest; });
    of_dead("mean_drag", [](const Row& row) { return row.lifetimes.mean_drag().value_or(0); });
    table.Count("bytes", [](const Row& row) { return row.lifetimes.bytes; });
    EndWithSite<Row>(table, itself);
    return table.Build();
  }

  static Table TabulateSurvival(std::string title, const std::vector<SiteDeaths>& sites) {
    std::vector<Point> points;
    for (const SiteDeaths& site : sites) {
      const std::vector<uint64_t> alive = site.lifetimes.Survivors();
      for (size_t age = 0; age < alive.size() && site.lifetimes.count != 0; ++age) {
        if (age == 0 || alive[age] != alive[age - 1])
          points.push_back({&site, Lifetimes::Age(age), alive[age]});
      }
    }
    const auto site = [](const Point& point) -> const SiteDeaths& { return *point.site; };
    TableBuilder<Point> table(std::move(title), std::move(points));
    StartWithSite<Point>(table, site);
    table.Count("age", [](const Point& point) { return point.age; });
    table.Count("alive", [](const Point& point) { return point.alive; });
    table.Share("share", [](const Point& point) {
      return Divide(point.alive, point.site->lifetimes.count);
    });
    EndWithSite<Point>(table, site);
    return table.Build();
  }

  bool survival_ = false;
};

const RegisterReport<DeathsReport> kDeaths("deaths", "When each site's objects really die");

}  // namespace
}  // namespace startrail
