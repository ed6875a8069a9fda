// Runs a graph's accesses through a model of the caches. Objects lie one after the other, in the
// order of their allocation, and never move.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/analyses/source_places.h"
#include "tools/graph/cache_levels.h"
#include "tools/graph/stored_graph.h"

namespace startrail {

struct CacheCounts {
  uint64_t accesses = 0;
  std::array<uint64_t, CacheLevels::kMostLevels> misses = {};  // by level

  CacheCounts& operator+=(const CacheCounts& other);
};

struct CacheModel {
  std::vector<CacheShape> shapes;
  // Else an access counts at its own line.
  bool by_allocation = false;
  // Whether the lines of that method get rows.
  std::function<bool(MethodId)> selects;
};

struct CacheMisses {
  // A line, and by allocation the class of its objects. An object that no traced code allocated has
  // no line. Static fields are in a Class.
  using Key = std::pair<SourcePlace, std::string>;

  std::map<Key, CacheCounts> rows;
  absl::Status status;  // after a failure, the counts cover what could be read
};

CacheMisses SimulateCaches(StoredGraph& graph, const CacheModel& model);

}  // namespace startrail
