// Sums up the exact lifetimes of each allocation site's objects.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/analyses/source_places.h"
#include "tools/analyzer/model/space.h"
#include "tools/graph/stored_graph.h"

namespace startrail {

// Lifetimes are in bytes allocated meanwhile.
struct Lifetimes {
  // The first age is 0, and the others are the powers of two.
  static constexpr size_t kAges = 65;
  static constexpr uint64_t Age(size_t index) {
    return index == 0 ? 0 : uint64_t{1} << (index - 1);
  }

  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t died = 0;
  unsigned __int128 lifetime_sum = 0;
  unsigned __int128 drag_sum = 0;
  uint64_t longest = 0;
  std::array<uint64_t, kAges> died_by = {};  // after the age before, and no later than this one

  void Allocate(uint64_t size);
  void Die(uint64_t lifetime, uint64_t drag);
  Lifetimes& operator+=(const Lifetimes& other);
  // Of those that died.
  std::optional<double> mean_lifetime() const { return Mean(lifetime_sum); }
  std::optional<double> mean_drag() const { return Mean(drag_sum); }
  // How many outlive each age, up to that by which the last has died.
  std::vector<uint64_t> Survivors() const;

 private:
  std::optional<double> Mean(unsigned __int128 sum) const {
    if (died == 0) return std::nullopt;
    return static_cast<double>(sum) / static_cast<double>(died);
  }
};

struct SiteDeaths {
  SourcePlace place;
  std::string allocated;
  ClassInfo owner;  // of the method
  Lifetimes lifetimes = {};
  uint64_t median = 0;  // the lower of two
};

struct DeathsBySite {
  std::vector<SiteDeaths> sites;  // by bytes, the most first
  absl::Status status;            // after a failure, the sites cover what could be read
};

DeathsBySite FindDeaths(GraphWithoutUses& graph, bool with_medians);

// By Space. It keeps nothing for each site.
absl::StatusOr<std::array<Lifetimes, kSpaces.size()>> LifetimesBySpace(GraphWithoutUses& graph,
                                                                       const SpaceRule& rule);

}  // namespace startrail
