// Draws a heap of two generations whose spaces fill from the bottom up, as those of Serial and
// Parallel do. A tile is a fixed block of a generation's addresses, so spaces move across tiles as
// they are resized.
#include <algorithm>
#include <initializer_list>
#include <vector>

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/tiles.h"
#include "agent/hotspot/gc/heap_parts.h"

namespace startrail {
namespace {

// As many as G1 aims for.
constexpr uint64_t kMaxBlocks = 2048;

enum SpaceKind : uint8_t { kNoSpace, kEdenSpace, kFromSpace, kToSpace, kOldSpace };

// Where the JVM keeps the bounds of one generation's memory.
struct GenerationBounds {
  Address reserved_low;
  Address reserved_high;
  Address committed_low;
  Address committed_high;
};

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

Driver GenerationsDriver(const Generations& heap, Address to_space, const GenerationBounds& young,
                         const GenerationBounds& old) {
  return [=](HeapLayout& layout) {
    const uint64_t tile_bytes =
        TileBytesFor(Reserved(young).size() + Reserved(old).size(), kMaxBlocks);
    const Contiguous eden = ReadSpace(kEdenSpace, heap.bounds, heap.eden);
    const Contiguous from = ReadSpace(kFromSpace, heap.bounds, heap.from);
    const Contiguous to = ReadSpace(kToSpace, heap.bounds, to_space);
    const Contiguous tenured = ReadSpace(kOldSpace, heap.bounds, heap.tenured);
    layout.spaces.push_back(
        DrawGeneration("Young generation", young, tile_bytes, {eden, from, to}));
    layout.spaces.push_back(DrawGeneration("Old generation", old, tile_bytes, {tenured}));
    // The JVM's own total leaves out the to-space.
    layout.committed = eden.whole.size() + from.whole.size() + tenured.whole.size();
  };
}

}  // namespace

Driver SerialDriver(Navigator& in, Address heap) {
  const Generations found = Generations::OfSerial(in, heap);
  const auto bounds = [&](Address generation) {
    const Address memory = in.Member(generation, {"Generation"}, "_virtual_space");
    const auto at = [&](const char* field) { return in.Member(memory, {"VirtualSpace"}, field); };
    return GenerationBounds{at("_low_boundary"), at("_high_boundary"), at("_low"), at("_high")};
  };
  return GenerationsDriver(found, in.Member(found.young, {"DefNewGeneration"}, "_to_space"),
                           bounds(found.young), bounds(found.old));
}

Driver ParallelDriver(Navigator& in) {
  // The JVM turns the flag off on a machine with one node.
  if (in.Flag("UseNUMA")) in.Fail("this JVM does not describe the parts of a NUMA eden");
  const Generations found = Generations::OfParallel(in);
  const auto bounds = [&](Address generation, const char* type) {
    const Address memory = in.Follow(generation, {type}, "_virtual_space");
    const auto at = [&](const char* field) { return in.Member(memory, {"PSVirtualSpace"}, field); };
    return GenerationBounds{at("_reserved_low_addr"), at("_reserved_high_addr"),
                            at("_committed_low_addr"), at("_committed_high_addr")};
  };
  return GenerationsDriver(found, in.Member(found.young, {"PSYoungGen"}, "_to_space"),
                           bounds(found.young, "PSYoungGen"), bounds(found.old, "PSOldGen"));
}

}  // namespace startrail
