#include "agent/hotspot/drivers/page_places.h"

#include <algorithm>

namespace startrail {
namespace {

constexpr size_t kNoPlace = SIZE_MAX;

}  // namespace

// Small pages fill from the first tile and others from the last, as in ZGC's own addresses.
bool PagePlaces::PlaceNew(std::span<const ZPage> pages, std::vector<size_t>& places) const {
  std::vector<uint8_t> taken(tiles_);
  const auto take = [&](size_t page, size_t tile) {
    places[page] = tile;
    std::fill_n(&taken[tile], pages[page].granules, 1);
  };
  for (size_t i = 0; i < pages.size(); ++i) {
    if (places[i] != kNoPlace) take(i, places[i]);
  }
  size_t high = tiles_;
  for (size_t i = pages.size(); i-- > 0;) {
    if (places[i] != kNoPlace || pages[i].granules == 1) continue;
    for (size_t run = 0; run < pages[i].granules; run = taken[high] != 0 ? 0 : run + 1) {
      if (high-- == 0) return false;
    }
    take(i, high);
  }
  size_t low = 0;
  for (size_t i = 0; i < pages.size(); ++i) {
    if (places[i] != kNoPlace) continue;
    while (taken[low] != 0) ++low;
    take(i, low);
  }
  return true;
}

std::vector<size_t> PagePlaces::Place(std::span<const ZPage> pages) {
  std::vector<size_t> places(pages.size(), kNoPlace);
  size_t granules = 0;
  for (size_t i = 0, last = 0; i < pages.size(); ++i) {
    granules += pages[i].granules;
    while (last < last_pages_.size() && last_pages_[last].address < pages[i].address) ++last;
    if (last < last_pages_.size() && last_pages_[last].address == pages[i].address &&
        last_pages_[last].granules == pages[i].granules) {
      places[i] = last_places_[last];
    }
  }
  tiles_ = std::max(tiles_, granules);
  if (!PlaceNew(pages, places)) {
    std::ranges::fill(places, kNoPlace);
    PlaceNew(pages, places);
  }
  last_pages_.assign(pages.begin(), pages.end());
  last_places_ = places;
  return places;
}

}  // namespace startrail
