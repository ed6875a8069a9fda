#include "tools/graph/site_deaths.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "tools/graph/deaths.h"
#include "tools/graph/medians.h"

namespace startrail {
namespace {

size_t AgeIndexOf(uint64_t lifetime) {
  return lifetime == 0 ? 0
                       : std::min<size_t>(1 + std::bit_width(lifetime - 1), Lifetimes::kAges - 1);
}

Medians::Range RangeOfMedian(const Lifetimes& lifetimes) {
  if (lifetimes.died == 0) return {};
  uint64_t rank = (lifetimes.died - 1) / 2;
  size_t age = 0;
  for (; rank >= lifetimes.died_by[age]; ++age) rank -= lifetimes.died_by[age];
  return {age == 0 ? 0 : Lifetimes::Age(age - 1) + 1,
          std::min(Lifetimes::Age(age), lifetimes.longest), rank};
}

class SiteCounter {
 public:
  explicit SiteCounter(StoredGraph& graph) : graph_(graph) {}

  uint32_t Allocate(const GraphObject& object) {
    if (!object.was_allocated() || !object.chosen) return DeathFinder::kNoGroup;
    const auto [known, added] =
        groups_.try_emplace(uint64_t{object.site} << 32 | static_cast<uint32_t>(object.class_id));
    if (added) known->second = GroupOf(object);
    Lifetimes& lifetimes = sites_[known->second].lifetimes;
    ++lifetimes.count;
    lifetimes.bytes += object.size;
    return known->second;
  }

  // Gives the lifetime.
  uint64_t Die(const Death& death) {
    const uint64_t lifetime = death.time - death.born;
    Lifetimes& lifetimes = sites_[death.group].lifetimes;
    ++lifetimes.died;
    ++lifetimes.died_by[AgeIndexOf(lifetime)];
    lifetimes.lifetime_sum += lifetime;
    lifetimes.drag_sum += death.time - death.last_use;
    lifetimes.longest = std::max(lifetimes.longest, lifetime);
    return lifetime;
  }

  // By group. The first stands for none.
  std::vector<SiteDeaths>& sites() { return sites_; }

 private:
  // One class in several loaders has one row.
  uint32_t GroupOf(const GraphObject& object) {
    const Program& program = graph_.trace().program;
    const Site site = graph_.tables().SiteOf(object.site);
    const auto [row, added] = rows_.try_emplace(
        {PlaceOf(program, site), StableName(program.Class(object.class_id))}, sites_.size());
    if (added)
      sites_.push_back({row->first.first, row->first.second, program.ClassOf(site.method)});
    return row->second;
  }

  StoredGraph& graph_;
  absl::flat_hash_map<uint64_t, uint32_t> groups_;  // by site and class
  std::map<std::pair<SourcePlace, std::string>, uint32_t> rows_;
  std::vector<SiteDeaths> sites_ = std::vector<SiteDeaths>(1);
};

}  // namespace

Lifetimes& Lifetimes::operator+=(const Lifetimes& other) {
  count += other.count;
  bytes += other.bytes;
  died += other.died;
  lifetime_sum += other.lifetime_sum;
  drag_sum += other.drag_sum;
  longest = std::max(longest, other.longest);
  std::ranges::transform(died_by, other.died_by, died_by.begin(), std::plus());
  return *this;
}

std::vector<uint64_t> Lifetimes::Survivors() const {
  std::vector<uint64_t> survivors;
  uint64_t alive = count;
  for (size_t age = 0; age <= AgeIndexOf(longest); ++age)
    survivors.push_back(alive -= died_by[age]);
  return survivors;
}

DeathsBySite FindDeaths(GraphWithoutUses& graph, bool with_medians) {
  SiteCounter counter(graph);
  Medians medians;
  DeathsBySite found;
  found.status = ForEachDeath(
      graph, {.clock = &GraphMoment::bytes,
              .group_of = [&](const GraphObject& object) { return counter.Allocate(object); },
              .on_death =
                  [&](const Death& death) {
                    if (death.group == DeathFinder::kNoGroup) return;
                    const uint64_t lifetime = counter.Die(death);
                    if (with_medians) medians.Add(death.group, lifetime);
                  }});
  found.sites = std::move(counter.sites());
  if (with_medians) {
    std::vector<Medians::Range> ranges;
    for (const SiteDeaths& site : found.sites) ranges.push_back(RangeOfMedian(site.lifetimes));
    found.status.Update(medians.Narrow(ranges));
    for (size_t i = 0; i < ranges.size(); ++i) found.sites[i].median = ranges[i].low;
  }
  found.sites.erase(found.sites.begin());
  std::ranges::sort(found.sites, [](const SiteDeaths& a, const SiteDeaths& b) {
    return std::tie(b.lifetimes.bytes, a.place, a.allocated) <
           std::tie(a.lifetimes.bytes, b.place, b.allocated);
  });
  return found;
}

}  // namespace startrail
