// startrail report allocations
#include <algorithm>
#include <cmath>
#include <map>

#include "tools/analyses/site_lifetimes.h"
#include "tools/reports/line_report.h"

namespace startrail {
namespace {

class AllocationSitesReport : public LineReport {
  using Key = std::pair<SourcePlace, std::string>;  // and the class
  using Row = std::pair<Key, AllocationFates>;

  void Declare(Arguments& arguments) override {
    LineReport::Declare(arguments);
    arguments.AddChoice("--sort", sort_, {"bytes", "objects", "survivors"},
                        "The column to sort by; survivors needs lifetimes");
  }

  std::vector<Need> events() const override {
    std::vector<Need> needs;
    for (const std::string_view field : {"class_id", "size", "method_id", "offset"}) {
      needs.push_back({"ObjectAlloc", field, Need::kSamples});
    }
    if (blames_app()) needs.push_back(kNeedInstructionOrder);
    if (sort_ == "survivors")
      needs.insert(needs.end(), kLifetimeNeeds.begin(), kLifetimeNeeds.end());
    return needs;
  }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    absl::Status status = CheckOptions(schema);
    if (!status.ok()) return status;
    const bool has_lifetimes = UnmetNeeds(schema, kLifetimeNeeds).empty();
    if (!has_lifetimes && !blames_app()) return Report::Prepare(schema, analysis);
    if (status = RefuseIfUnmet(UnmetNeeds(schema, events())); !status.ok()) return status;
    if (has_lifetimes) {
      lifetimes_ =
          &analysis.Use<SiteLifetimes>(blames_app() ? std::optional(rule().spaces) : std::nullopt);
    } else {
      blame_ = &analysis.Use<BlameCounter>(rule().spaces);
    }
    return status;
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    std::vector<Row> rows = Rows(trace.program, profile);
    const auto weight = [&](const Row& row) {
      if (sort_ == "bytes") return row.second.bytes;
      return sort_ == "objects" ? row.second.objects : row.second.survivors;
    };
    std::ranges::stable_sort(rows, std::greater(), weight);
    AllocationFates whole;
    for (const Row& row : rows) whole += row.second;

    TableBuilder<Row> table(
        "Allocation sites, of " + AmountWithUnit(kByAllocation, whole.bytes) + " in " +
            AmountWithUnit(kByObjects, whole.objects) + DescribeBlame(kByAllocation, unblamed_) +
            (lifetimes_ != nullptr
                 ? " (lifetimes depend on the collector and the heap's size; see report deaths)"
             : blames_app() ? ""
                            : " (spec=lifetimes adds lifetimes)"),
        std::move(rows));
    table.Count("bytes", [](const Row& row) { return row.second.bytes; });
    table.Share("share", [&](const Row& row) { return Divide(row.second.bytes, whole.bytes); });
    table.Count("objects", [](const Row& row) { return row.second.objects; });
    if (lifetimes_ != nullptr) AddLifetimes(table);
    table.Text("allocated", [](const Row& row) { return row.first.second; });
    table.Place([](const Row& row) { return row.first.first; });
    AddSource<Row>(table, [](const Row& row) { return row.first.first; });
    return table.Build();
  }

  static void AddLifetimes(TableBuilder<Row>& table) {
    table.Count("survivors", [](const Row& row) { return row.second.survivors; });
    table.Count("freed", [](const Row& row) { return row.second.freed; });
    table.Add({"mean_lifetime", TableColumn::kCount}, [](const Row& row) -> TableCell {
      const AllocationFates& fates = row.second;
      if (fates.freed == 0) return {};
      return static_cast<int64_t>(std::round(fates.lifetimes / static_cast<double>(fates.freed)));
    });
    table.Add({"max_lifetime", TableColumn::kCount}, [](const Row& row) {
      return row.second.freed == 0 ? TableCell() : CellOf(row.second.longest);
    });
  }

  std::vector<Row> Rows(const Program& program, const Profile& profile) {
    std::map<Key, AllocationFates> rows;
    const auto add = [&](Site site, ClassId class_id, const AllocationFates& fates) {
      if (blames_app() && site.method == MethodId::kNone) {
        unblamed_ += fates.bytes;
        return;
      }
      if (!Selects(program, site.method)) return;
      rows[{PlaceOf(program, site), StableName(program.Class(class_id))}] += fates;
    };
    if (lifetimes_ != nullptr) {
      for (const auto& [site, class_id, fates] : lifetimes_->sites()) add(site, class_id, fates);
    } else if (blame_ != nullptr) {
      for (const auto& [key, costs] : blame_->allocations())
        add(key.first, key.second, {costs.objects, costs.bytes});
    } else {
      for (const AllocationProfile& site : profile.allocations) {
        add(site.site, site.class_id, {site.objects, site.bytes});
      }
    }
    return {rows.begin(), rows.end()};
  }

  std::string sort_ = "bytes";
  const SiteLifetimes* lifetimes_ = nullptr;
  const BlameCounter* blame_ = nullptr;
  uint64_t unblamed_ = 0;
};

const RegisterReport<AllocationSitesReport> kAllocations(
    "allocations", "The allocation sites, and how long their objects live");

}  // namespace
}  // namespace startrail
