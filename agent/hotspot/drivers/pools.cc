// The fallbacks, which know only totals. Each pool is a bar of tiles that fills from the left.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/tiles.h"
#include "agent/hotspot/vm/perf_counters.h"

namespace startrail {
namespace {

constexpr uint64_t kPoolTiles = 128;

void AddPool(HeapLayout& layout, std::string name, HeapUse use, uint64_t max_bytes) {
  use.committed = std::max(use.committed, use.used);
  const uint64_t tile_bytes = TileBytesFor(std::max(max_bytes, use.committed), kPoolTiles);
  LayoutSpace space = NewSpace(std::move(name), "Share", tile_bytes, kPoolTiles, {"Occupied"});
  for (uint64_t before = 0; before < use.committed; before += tile_bytes) {
    const uint64_t used = use.used - std::min(before, use.used);
    SetTile(space, before / tile_bytes, used > 0 ? 1 : 0, used);
  }
  space.summary = {{"Committed", use.committed}};
  layout.spaces.push_back(std::move(space));
  layout.committed += use.committed;
}

struct PoolCounters {
  Address name;
  Address used;
  Address committed;
  Address max;
};

}  // namespace

Driver PoolDriver(const VmStructs& structs) {
  std::vector<PoolCounters> pools;
  for (const char* space : {"0.space.0", "0.space.1", "0.space.2", "1.space.0"}) {
    const auto find = [&](const char* counter) {
      return FindPerfCounter(structs, std::string("sun.gc.generation.") + space + "." + counter);
    };
    const PoolCounters pool{find("name"), find("used"), find("capacity"), find("maxCapacity")};
    // G1 has counters for a survivor space that it does not have, with a token size.
    if (pool.name != nullptr && pool.used != nullptr && pool.committed != nullptr &&
        pool.max != nullptr && ReadAt<uint64_t>(pool.max) > sizeof(void*)) {
      pools.push_back(pool);
    }
  }
  if (pools.empty()) return {};
  return [pools = std::move(pools)](HeapLayout& layout) {
    for (const PoolCounters& pool : pools) {
      // G1 also adds a word to each capacity, so that none is zero.
      constexpr uint64_t kWholeKilobytes = ~uint64_t{1023};
      AddPool(layout, std::string("Pool ") + pool.name,
              {ReadAt<uint64_t>(pool.used), ReadAt<uint64_t>(pool.committed) & kWholeKilobytes},
              ReadAt<uint64_t>(pool.max) & kWholeKilobytes);
    }
  };
}

Driver WholeHeapDriver(const HeapGauge& gauge) {
  return [gauge, most = uint64_t{0}](HeapLayout& layout) mutable {
    const HeapUse use = gauge();
    most = std::max(most, use.committed);
    AddPool(layout, "Pool heap", use, most);
  };
}

}  // namespace startrail
