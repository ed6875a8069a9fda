// What all drivers' spaces have in common: the streams "Kind" and "Used".
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "proto/heap/heap_layout.h"

namespace startrail {

inline constexpr size_t kKindStream = 0;
inline constexpr size_t kUsedStream = 1;

// All its tiles start as unused. The first kind is "Free".
LayoutSpace NewSpace(std::string name, std::string tile_title, uint64_t tile_bytes, size_t tiles,
                     std::vector<std::string> kinds);

// Marks the tile as used. Bytes beyond its size are left out.
inline void SetTile(LayoutSpace& space, size_t tile, int64_t kind, uint64_t used) {
  space.control[tile] = (space.control[tile] & ~kTileUnused) | kTileUsed;
  space.streams[kKindStream].values[tile] = kind;
  space.streams[kUsedStream].values[tile] = static_cast<int64_t>(std::min(used, space.tile_bytes));
}

// Adds "NAME used" to the space's summary, for each kind but "Free".
void AddTotalsByKind(LayoutSpace& space);

// The least power of two, from 64 KiB, that cuts `bytes` into at most `max_tiles`.
uint64_t TileBytesFor(uint64_t bytes, uint64_t max_tiles);

// Works out each stream's summary, each space's first totals, and `used`.
void Summarise(HeapLayout& layout);

}  // namespace startrail
