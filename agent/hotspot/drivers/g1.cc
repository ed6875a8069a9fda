// G1: one tile for each region.
#include <string>

#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/tiles.h"
#include "agent/hotspot/gc/heap_parts.h"

namespace startrail {
namespace {

enum G1Kind : uint8_t { kG1Free, kG1Eden, kG1Survivor, kG1Old, kG1Humongous, kG1Archive, kG1Other };

// The values of a region's type, which differ between JDKs.
struct G1Tags {
  G1Tags(Navigator& in, const std::string& type)
      : free(in.Constant(type + "::FreeTag")),
        eden(in.Constant(type + "::EdenTag")),
        survivor(in.Constant(type + "::SurvTag")),
        continues_humongous(in.Constant(type + "::ContinuesHumongousTag")),
        humongous_mask(in.Constant(type + "::HumongousMask")),
        old_mask(in.Constant(type + "::OldMask")),
        archive_mask(in.structs().Constant(type + "::ArchiveMask").value_or(0)) {
    in.RequireSize(type, sizeof(uint32_t));
  }

  G1Kind KindOf(int64_t tag) const {
    if (tag == free) return kG1Free;
    if (tag == eden) return kG1Eden;
    if (tag == survivor) return kG1Survivor;
    if ((tag & archive_mask) != 0) return kG1Archive;
    if ((tag & humongous_mask) != 0) return kG1Humongous;
    return (tag & old_mask) != 0 ? kG1Old : kG1Other;
  }

  int64_t free;
  int64_t eden;
  int64_t survivor;
  int64_t continues_humongous;
  int64_t humongous_mask;
  int64_t old_mask;
  int64_t archive_mask;  // 0 from JDK 21
};

// A region that G1 has given back looks like any free one, and only their number is known. G1 gives
// back the highest first.
void MarkGivenBack(LayoutSpace& space, size_t count) {
  for (size_t tile = space.tile_count(); tile-- > 0 && count > 0;) {
    if (space.control[tile] == kTileUsed && space.streams[kKindStream].values[tile] == kG1Free) {
      space.control[tile] = kTileUnused;
      --count;
    }
  }
}

}  // namespace

Driver G1Driver(Navigator& in, Address heap, const HeapGauge& gauge) {
  const std::string type = in.Has("G1HeapRegion", "_type") ? "G1HeapRegion" : "HeapRegion";
  // JDK 23 renamed the region, and JDK 24 its type.
  const std::string tag_type =
      in.structs().Constant("G1HeapRegionType::FreeTag") ? "G1HeapRegionType" : "HeapRegionType";
  const G1Regions regions(in, heap);
  const G1Tags tags(in, tag_type);
  const uint64_t tag_at = in.Offset({type}, "_type") + in.Offset({tag_type}, "_tag");
  const auto region_bytes = in.Static<size_t>(type, "GrainBytes");
  const auto start =
      in.Read<uintptr_t>(in.Member(heap, {"CollectedHeap"}, "_reserved"), {"MemRegion"}, "_start");
  const Address collections = in.Member(heap, {"CollectedHeap"}, "_total_collections");
  if (!gauge) in.Fail("this JVM does not describe how much of G1's heap is committed");

  return [=](HeapLayout& layout) {
    LayoutSpace& space = layout.spaces.emplace_back(
        NewSpace("Heap", "Region", region_bytes, regions.count,
                 {"Eden", "Survivor", "Old", "Humongous", "Archive", "Other"}));
    space.first_address = start;
    size_t made = 0;
    for (size_t tile = 0; tile < regions.count; ++tile) {
      const Address region = regions.At(tile);
      if (region == nullptr) continue;
      ++made;
      const int64_t tag = ReadAt<uint32_t>(region, tag_at);
      SetTile(space, tile, tags.KindOf(tag), regions.bounds.Used(region));
      if (tag == tags.continues_humongous && tile > 0) space.control[tile - 1] |= kTileLink;
    }
    // Until its first collection, G1 has given nothing back and may not have counted its archive.
    layout.committed = made * region_bytes;
    if (ReadAt<uint32_t>(collections) > 0) {
      layout.committed = std::min(layout.committed, gauge().committed);
      MarkGivenBack(space, made - layout.committed / region_bytes);
    }
    space.summary = {{"Committed", layout.committed}};
    AddTotalsByKind(space);
  };
}

}  // namespace startrail
