#include "tests/end_to_end/layout/layouts.h"

#include "proto/layout_codec.h"
#include "proto/trace_reader.h"

namespace startrail {

HeapLayout CheckedLayout(std::string_view bytes) {
  const absl::StatusOr<HeapLayout> layout = DecodeLayout(bytes);
  EXPECT_TRUE(layout.ok()) << layout.status();
  if (!layout.ok()) return {};
  uint64_t used = 0;
  for (const LayoutSpace& space : layout->spaces) {
    std::vector<int64_t> kinds(space.streams.at(0).names.size());
    int64_t in_unused_tiles = 0;
    for (size_t tile = 0; tile < space.tile_count(); ++tile) {
      used += UsedOf(space, tile);
      if ((space.control[tile] & kTileUsed) != 0) {
        ++kinds[space.streams[0].values[tile]];
      } else {
        in_unused_tiles += UsedOf(space, tile);
      }
    }
    EXPECT_EQ(in_unused_tiles, 0);
    EXPECT_EQ(space.streams[0].summary, kinds);
  }
  EXPECT_EQ(layout->used, used);
  EXPECT_EQ(Total(*layout, "Used"), used);
  return *layout;
}

std::vector<HeapLayout> LayoutsOf(const std::string& trace) {
  std::vector<HeapLayout> layouts;
  const auto reader = TraceReader::Open(trace);
  EXPECT_TRUE(reader.ok()) << reader.status();
  if (!reader.ok()) return layouts;
  while (const TraceItem* item = (*reader)->Next()) {
    for (const Entry& entry : std::holds_alternative<Chunk>(*item) ? std::get<Chunk>(*item).entries
                                                                   : std::span<const Entry>()) {
      if (entry.record.type == nullptr || entry.record.type->name != "HeapLayout") continue;
      layouts.push_back(CheckedLayout(entry.record.Get("snapshot").bytes));
      EXPECT_TRUE(LayoutOfRecord(entry.record).value_or(HeapLayout()) == layouts.back());
    }
  }
  EXPECT_EQ((*reader)->summary().integrity, Integrity::kWhole);
  return layouts;
}

std::string KindOf(const LayoutSpace& space, size_t tile) {
  return space.streams.at(0).names.at(space.streams[0].values.at(tile));
}

int64_t UsedOf(const LayoutSpace& space, size_t tile) { return space.streams[1].values.at(tile); }

int64_t Total(const HeapLayout& layout, const std::string& name) {
  int64_t bytes = 0;
  for (const LayoutSpace& space : layout.spaces) {
    for (const LayoutTotal& total : space.summary) bytes += total.name == name ? total.bytes : 0;
  }
  return bytes;
}

bool Has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

bool HasShenandoah() {
  return RunProcess({JdkTool("java"), "-XX:+UseShenandoahGC", "--version"}).exit_code == 0;
}

}  // namespace startrail
