// startrail report allocations
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "tools/analyses/site_lifetimes.h"
#include "tools/reports/line_report.h"

namespace startrail {
namespace {

class AllocationSitesReport : public LineReport {
  using Key = std::pair<SourcePlace, std::string>;  // and the class
  using Row = std::pair<Key, AllocationFates>;
  enum : uint8_t { kUnblamed, kOutside, kFirstRow };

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
          &analysis.Use<SiteLifetimes>(blames_app() ? std::optional(rule().spaces) : std::nullopt,
                                       std::bind_front(&AllocationSitesReport::RowOf, this));
    } else {
      blame_ = &analysis.Use<BlameCounter>(rule().spaces);
    }
    return status;
  }

  Table Tabulate(const TraceView& trace, const Profile& profile) override {
    Add(trace.program, profile);
    if (lifetimes_ != nullptr) std::ranges::copy(lifetimes_->rows(), fates_.begin());
    std::vector<Row> rows;
    rows.reserve(row_numbers_.size());
    for (const auto& [key, number] : std::exchange(row_numbers_, {}))
      rows.emplace_back(key, fates_[number]);
    const auto weight = [&](const Row& row) {
      if (sort_ == "bytes") return row.second.bytes;
      return sort_ == "objects" ? row.second.objects : row.second.survivors;
    };
    std::ranges::stable_sort(rows, std::greater(), weight);
    AllocationFates whole;
    for (const Row& row : rows) whole += row.second;

    TableBuilder<Row> table(
        "Allocation sites, of " + AmountWithUnit(kByAllocation, whole.bytes) + " in " +
            AmountWithUnit(kByObjects, whole.objects) +
            DescribeBlame(kByAllocation, fates_[kUnblamed].bytes) +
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

  uint32_t RowOf(const Program& program, Site site, ClassId class_id) {
    if (blames_app() && site.method == MethodId::kNone) return kUnblamed;
    if (!Selects(program, site.method)) return kOutside;
    const auto [row, added] = row_numbers_.try_emplace(
        {PlaceOf(program, site), StableName(program.Class(class_id))}, fates_.size());
    if (added) fates_.emplace_back();
    return row->second;
  }

  void Add(const Program& program, const Profile& profile) override {
    const auto add = [&](Site site, ClassId class_id, const AllocationFates& fates) {
      const uint32_t row = RowOf(program, site, class_id);
      fates_[row] += fates;
    };
    if (blame_ != nullptr) {
      for (const auto& [key, costs] : blame_->allocations())
        add(key.first, key.second, {costs.objects, costs.bytes});
    } else if (lifetimes_ == nullptr) {
      for (const AllocationProfile& site : profile.allocations)
        add(site.site, site.class_id, {site.objects, site.bytes});
    }
  }

  std::string sort_ = "bytes";
  const SiteLifetimes* lifetimes_ = nullptr;
  const BlameCounter* blame_ = nullptr;
  std::map<Key, uint32_t> row_numbers_;
  std::vector<AllocationFates> fates_ = std::vector<AllocationFates>(kFirstRow);
};

const RegisterReport<AllocationSitesReport> kAllocations(
    "allocations", "The allocation sites, and how long their objects live");

}  // namespace
}  // namespace startrail
