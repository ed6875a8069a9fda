#include "agent/hotspot/drivers/tiles.h"

#include <bit>
#include <numeric>
#include <utility>

namespace startrail {

LayoutSpace NewSpace(std::string name, std::string tile_title, uint64_t tile_bytes, size_t tiles,
                     std::vector<std::string> kinds) {
  LayoutSpace space{std::move(name), std::move(tile_title), tile_bytes};
  space.control.assign(tiles, kTileUnused);
  kinds.insert(kinds.begin(), "Free");
  const int64_t last_kind = std::ssize(kinds) - 1;
  space.streams.push_back({.name = "Kind",
                           .presentation = Presentation::kEnum,
                           .max = last_kind,
                           .names = std::move(kinds)});
  space.streams.push_back({.name = "Used",
                           .presentation = Presentation::kPercent,
                           .max = static_cast<int64_t>(tile_bytes),
                           .unit = "bytes"});
  for (LayoutStream& stream : space.streams) stream.values.resize(tiles);
  return space;
}

void AddTotalsByKind(LayoutSpace& space) {
  const LayoutStream& kinds = space.streams[kKindStream];
  std::vector<uint64_t> used(kinds.names.size());
  for (size_t tile = 0; tile < space.tile_count(); ++tile) {
    used[kinds.values[tile]] += space.streams[kUsedStream].values[tile];
  }
  for (size_t kind = 1; kind < used.size(); ++kind) {
    space.summary.push_back({kinds.names[kind] + " used", used[kind]});
  }
}

uint64_t TileBytesFor(uint64_t bytes, uint64_t max_tiles) {
  constexpr uint64_t kLeast = uint64_t{64} << 10;
  return std::bit_ceil(std::max(kLeast, (bytes + max_tiles - 1) / max_tiles));
}

void Summarise(HeapLayout& layout) {
  layout.used = 0;
  for (LayoutSpace& space : layout.spaces) {
    LayoutStream& kinds = space.streams[kKindStream];
    kinds.summary.assign(kinds.names.size(), 0);
    for (size_t tile = 0; tile < space.tile_count(); ++tile) {
      if ((space.control[tile] & kTileUsed) != 0) ++kinds.summary[kinds.values[tile]];
    }
    LayoutStream& used = space.streams[kUsedStream];
    const int64_t sum = std::accumulate(used.values.begin(), used.values.end(), int64_t{0});
    used.summary = {sum};
    space.summary.insert(space.summary.begin(), {"Used", static_cast<uint64_t>(sum)});
    layout.used += sum;
  }
}

}  // namespace startrail
