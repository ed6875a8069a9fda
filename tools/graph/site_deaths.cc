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

}  // namespace

void Lifetimes::Allocate(uint64_t size) {
  ++count;
  bytes += size;
}

void Lifetimes::Die(uint64_t lifetime, uint64_t drag) {
  ++died;
  ++died_by[AgeIndexOf(lifetime)];
  lifetime_sum += lifetime;
  drag_sum += drag;
  longest = std::max(longest, lifetime);
}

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
  const Program& program = graph.trace().program;
  DeathsBySite found;
  std::vector<SiteDeaths>& sites = found.sites;
  sites.resize(1);  // by group, and the first stands for none
  // One class in several loaders has one row.
  std::map<std::pair<SourcePlace, std::string>, uint32_t> rows;
  const auto group_of = [&](Site site, ClassId allocated) {
    const auto [row, added] = rows.try_emplace(
        {PlaceOf(program, site), StableName(program.Class(allocated))}, sites.size());
    if (added) sites.push_back({row->first.first, row->first.second, program.ClassOf(site.method)});
    return row->second;
  };
  const auto on_birth = [&](const GraphObject& object, uint32_t group) {
    sites[group].lifetimes.Allocate(object.size);
  };
  Medians medians;
  const auto on_death = [&](const Death& death) {
    if (death.group == DeathFinder::kNoGroup) return;
    sites[death.group].lifetimes.Die(death.time - death.born, death.time - death.last_use);
    if (with_medians) medians.Add(death.group, death.time - death.born);
  };
  found.status = ForEachDeath(graph, {&GraphMoment::bytes, group_of, on_birth, on_death});
  if (with_medians) {
    std::vector<Medians::Range> ranges;
    ranges.reserve(sites.size());
    for (const SiteDeaths& site : sites) ranges.push_back(RangeOfMedian(site.lifetimes));
    found.status.Update(medians.Narrow(ranges));
    for (size_t i = 0; i < ranges.size(); ++i) sites[i].median = ranges[i].low;
  }
  found.sites.erase(found.sites.begin());
  std::ranges::sort(found.sites, [](const SiteDeaths& a, const SiteDeaths& b) {
    return std::tie(b.lifetimes.bytes, a.place, a.allocated) <
           std::tie(a.lifetimes.bytes, b.place, b.allocated);
  });
  return found;
}

absl::StatusOr<std::array<Lifetimes, kSpaces.size()>> LifetimesBySpace(GraphWithoutUses& graph,
                                                                       const SpaceRule& rule) {
  // A group has a bit for each space that its site is in.
  const auto bit_of = [](Space space) { return 1U << static_cast<int>(space); };
  std::array<Lifetimes, 1 << kSpaces.size()> groups;
  const auto group_of = [&](Site site, ClassId /*allocated*/) {
    const ClassInfo& owner = graph.trace().program.ClassOf(site.method);
    uint32_t group = 0;
    for (const Space space : kSpaces) group |= rule.Contains(space, owner) ? bit_of(space) : 0;
    return group;
  };
  const auto on_birth = [&](const GraphObject& object, uint32_t group) {
    groups[group].Allocate(object.size);
  };
  const auto on_death = [&](const Death& death) {
    groups[death.group].Die(death.time - death.born, death.time - death.last_use);
  };
  const absl::Status status =
      ForEachDeath(graph, {&GraphMoment::bytes, group_of, on_birth, on_death});
  if (!status.ok()) return status;
  std::array<Lifetimes, kSpaces.size()> by_space;
  for (uint32_t group = 0; group < groups.size(); ++group) {
    for (const Space space : kSpaces) {
      if ((group & bit_of(space)) != 0) by_space[static_cast<size_t>(space)] += groups[group];
    }
  }
  return by_space;
}

}  // namespace startrail
