// Shenandoah: one tile for each region. It makes them all at the start and never frees one, so its
// concurrent threads can only change what the driver reads.
#include <algorithm>
#include <array>
#include <string>

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/tiles.h"
#include "agent/hotspot/gc/heap_parts.h"

namespace startrail {
namespace {

enum RegionKind : uint8_t { kEmpty, kRegular, kHumongous, kCollectionSet, kPinned, kTrash, kOther };

struct RegionState {
  const char* name;
  RegionKind kind;
  int64_t value = 0;
};

}  // namespace

Driver ShenandoahDriver(Navigator& in, Address heap) {
  const std::string type = "ShenandoahHeapRegion";
  const Address regions = in.Follow(heap, {"ShenandoahHeap"}, "_regions");
  const auto count = in.Read<size_t>(heap, {"ShenandoahHeap"}, "_num_regions");
  const auto region_bytes = in.Static<size_t>(type, "RegionSizeBytes");
  const SpaceBounds bounds(in, {type});
  const uint64_t state_at = in.Offset({type}, "_state");
  in.RequireSize(type + "::RegionState", sizeof(uint32_t));
  const int64_t uncommitted = in.Constant(type + "::_empty_uncommitted");
  const int64_t continues_humongous = in.Constant(type + "::_humongous_cont");
  auto states = std::to_array<RegionState>({{"_empty_committed", kEmpty},
                                            {"_regular", kRegular},
                                            {"_humongous_start", kHumongous},
                                            {"_humongous_cont", kHumongous},
                                            {"_pinned_humongous_start", kHumongous},
                                            {"_cset", kCollectionSet},
                                            {"_pinned", kPinned},
                                            {"_pinned_cset", kPinned},
                                            {"_trash", kTrash}});
  for (RegionState& state : states) state.value = in.Constant(type + "::" + state.name);

  return [=](HeapLayout& layout) {
    LayoutSpace& space = layout.spaces.emplace_back(
        NewSpace("Heap", "Region", region_bytes, count,
                 {"Regular", "Humongous", "Collection set", "Pinned", "Trash", "Other"}));
    space.first_address = bounds.Bottom(ReadAt<Address>(regions));
    for (size_t tile = 0; tile < count; ++tile) {
      const auto* region = ReadAt<Address>(regions, tile * sizeof(Address));
      const int64_t value = ReadAt<uint32_t>(region, state_at);
      if (value == uncommitted) continue;
      const auto* state = std::ranges::find(states, value, &RegionState::value);
      SetTile(space, tile, state == states.end() ? kOther : state->kind, bounds.Used(region));
      if (value == continues_humongous && tile > 0) space.control[tile - 1] |= kTileLink;
      layout.committed += region_bytes;
    }
    space.summary = {{"Committed", layout.committed}};
    AddTotalsByKind(space);
  };
}

}  // namespace startrail
