#include "agent/hotspot/drivers/generations.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "agent/hotspot/drivers/tiles.h"

namespace startrail {
namespace {

// As many as G1 aims for.
constexpr uint64_t kMaxBlocks = 2048;

enum SpaceKind : uint8_t { kNoSpace, kEdenSpace, kFromSpace, kToSpace, kOldSpace };

struct Range {
  uint64_t low;
  uint64_t high;

  uint64_t size() const { return high > low ? high - low : 0; }
  uint64_t Overlap(Range other) const {
    return Range{std::max(low, other.low), std::min(high, other.high)}.size();
  }
};

struct Contiguous {
  SpaceKind kind;
  Range whole;
  Range used;
};

Range Reserved(const GenerationBounds& bounds) {
  return {ReadAt<uintptr_t>(bounds.reserved_low), ReadAt<uintptr_t>(bounds.reserved_high)};
}

Contiguous ReadSpace(SpaceKind kind, const SpaceBounds& bounds, Address pointer) {
  const auto* space = ReadAt<Address>(pointer);
  const uint64_t bottom = bounds.Bottom(space);
  return {kind, {bottom, bottom + bounds.Size(space)}, {bottom, bottom + bounds.Used(space)}};
}

// A block that several spaces share has the kind of the one with most of it, and the bytes of all.
LayoutSpace DrawGeneration(const char* name, const GenerationBounds& bounds, uint64_t tile_bytes,
                           std::initializer_list<Contiguous> spaces) {
  const Range reserved = Reserved(bounds);
  const Range committed{ReadAt<uintptr_t>(bounds.committed_low),
                        ReadAt<uintptr_t>(bounds.committed_high)};
  LayoutSpace drawn =
      NewSpace(name, "Block", tile_bytes, (reserved.size() + tile_bytes - 1) / tile_bytes,
               {"Eden", "Survivor", "To-space", "Old"});
  drawn.first_address = reserved.low;
  const std::vector<int64_t>& kinds = drawn.streams[kKindStream].values;
  for (size_t tile = 0; tile < drawn.tile_count(); ++tile) {
    const Range block{drawn.TileAddress(tile), drawn.TileAddress(tile + 1)};
    if (block.Overlap(committed) == 0) continue;
    SpaceKind kind = kNoSpace;
    uint64_t most = 0;
    uint64_t used = 0;
    for (const Contiguous& space : spaces) {
      used += block.Overlap(space.used);
      if (block.Overlap(space.whole) <= most) continue;
      most = block.Overlap(space.whole);
      kind = space.kind;
    }
    SetTile(drawn, tile, kind, used);
    if (tile > 0 && kinds[tile - 1] != kind) drawn.control[tile] |= kTileSeparator;
  }
  drawn.summary = {{"Committed", committed.size()}};
  for (const Contiguous& space : spaces) {
    const std::string& kind = drawn.streams[kKindStream].names[space.kind];
    drawn.summary.push_back({kind + " used", space.used.size()});
    drawn.summary.push_back({kind + " capacity", space.whole.size()});
  }
  return drawn;
}

}  // namespace

Driver GenerationsDriver(const Generations& generations) {
  return [heap = generations](HeapLayout& layout) {
    const uint64_t tile_bytes =
        TileBytesFor(Reserved(heap.young).size() + Reserved(heap.old).size(), kMaxBlocks);
    const Contiguous eden = ReadSpace(kEdenSpace, heap.space_bounds, heap.eden);
    const Contiguous from = ReadSpace(kFromSpace, heap.space_bounds, heap.from);
    const Contiguous to = ReadSpace(kToSpace, heap.space_bounds, heap.to);
    const Contiguous old = ReadSpace(kOldSpace, heap.space_bounds, heap.tenured);
    layout.spaces.push_back(
        DrawGeneration("Young generation", heap.young, tile_bytes, {eden, from, to}));
    layout.spaces.push_back(DrawGeneration("Old generation", heap.old, tile_bytes, {old}));
    // The JVM's own total leaves out the to-space.
    layout.committed = eden.whole.size() + from.whole.size() + old.whole.size();
  };
}

}  // namespace startrail
