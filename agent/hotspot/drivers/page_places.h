// Gives ZGC's pages their tiles. Their addresses are spread over many times the heap's size, so the
// tiles are slots instead: a page takes free ones, and keeps them for as long as it lives.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "agent/hotspot/drivers/z_pages.h"

namespace startrail {

class PagePlaces {
 public:
  explicit PagePlaces(size_t tiles) : tiles_(tiles) {}

  // The first tile of each page. `pages` is in the order of their addresses. If the free tiles are
  // too scattered for a new page, all pages move.
  std::vector<size_t> Place(std::span<const ZPage> pages);
  // Grows only if pages that came and went during one listing add up to more than the heap.
  size_t tiles() const { return tiles_; }

 private:
  bool PlaceNew(std::span<const ZPage> pages, std::vector<size_t>& places) const;

  size_t tiles_;
  std::vector<ZPage> last_pages_;
  std::vector<size_t> last_places_;
};

}  // namespace startrail
