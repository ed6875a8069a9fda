// Runs a graph's accesses through a model of the caches. Objects lie one after the other, in the
// order of their allocation, and never move.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tools/graph/cache_levels.h"
#include "tools/graph/stored_graph.h"

namespace startrail {

struct CacheCounts {
  uint64_t accesses = 0;
  std::array<uint64_t, CacheLevels::kMostLevels> misses = {};  // by level

  CacheCounts& operator+=(const CacheCounts& other);
};

struct CacheMisses {
  std::map<Site, CacheCounts> by_access;
  // An object that no traced code allocated has no site. Static fields are in a Class.
  std::map<std::pair<Site, ClassId>, CacheCounts> by_allocation;
  absl::Status status;  // after a failure, the counts cover what could be read
};

CacheMisses SimulateCaches(StoredGraph& graph, const std::vector<CacheShape>& shapes);

}  // namespace startrail
