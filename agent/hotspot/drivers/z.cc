// ZGC, with generations or without: one tile for each granule of a page.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/page_places.h"
#include "agent/hotspot/drivers/tiles.h"
#include "agent/hotspot/drivers/z_pages.h"
#include "agent/hotspot/gc/heap_parts.h"

namespace startrail {
namespace {

// The JVM's numbers for small, medium and large.
using PageTypes = std::array<int64_t, 3>;

PageTypes FindPageTypes(Navigator& in, const std::string& z) {
  const std::string type = z + "PageType";
  if (!in.structs().Constant(type + "::small")) {
    return {in.Constant(type + "Small"), in.Constant(type + "Medium"), in.Constant(type + "Large")};
  }
  in.RequireSize(type, sizeof(uint8_t));
  return {in.Constant(type + "::small"), in.Constant(type + "::medium"),
          in.Constant(type + "::large")};
}

void DrawPage(LayoutSpace& space, size_t first_tile, const ZPage& page, const PageTypes& types) {
  const int64_t kind = 1 + (std::ranges::find(types, page.type) - types.begin());
  for (size_t i = 0; i < page.granules; ++i) {
    const uint64_t before = i * space.tile_bytes;
    SetTile(space, first_tile + i, kind, page.used - std::min(before, page.used));
    space.addresses[first_tile + i] = page.address + before;
    if (i > 0) space.control[first_tile + i - 1] |= kTileLink;
  }
}

// Committed memory that is in no page has no place of its own.
void DrawSpare(LayoutSpace& space, size_t granules) {
  for (size_t tile = 0; tile < space.tile_count() && granules > 0; ++tile) {
    if (space.control[tile] != kTileUnused) continue;
    SetTile(space, tile, 0, 0);
    --granules;
  }
}

}  // namespace

Driver ZDriver(Navigator& in, Address heap, const HeapGauge& gauge) {
  const std::string z = ZPrefix(in);
  const Address z_heap = in.Member(heap, {z + "CollectedHeap"}, "_heap");
  const auto table = std::make_shared<ZPages>(in, z, z_heap);
  const PageTypes types = FindPageTypes(in, z);
  const auto max_bytes = in.Read<size_t>(in.Member(z_heap, {z + "Heap"}, "_page_allocator"),
                                         {z + "PageAllocator"}, "_max_capacity");

  return [=, places = PagePlaces(max_bytes / table->granule_bytes())](HeapLayout& layout) mutable {
    const std::vector<ZPage> pages = table->List();
    const std::vector<size_t> first_tiles = places.Place(pages);
    LayoutSpace& space = layout.spaces.emplace_back(
        NewSpace("Heap", "Granule", table->granule_bytes(), places.tiles(),
                 {"Small page", "Medium page", "Large page", "Other"}));
    space.addresses.resize(space.tile_count());
    uint64_t in_pages = 0;
    for (size_t i = 0; i < pages.size(); ++i) {
      DrawPage(space, first_tiles[i], pages[i], types);
      in_pages += pages[i].granules * space.tile_bytes;
    }
    layout.committed = std::max(in_pages, gauge ? gauge().committed : 0);
    DrawSpare(space, (layout.committed - in_pages) / space.tile_bytes);
    space.summary = {{"Committed", layout.committed}, {"In pages", in_pages}};
    AddTotalsByKind(space);
  };
}

}  // namespace startrail
