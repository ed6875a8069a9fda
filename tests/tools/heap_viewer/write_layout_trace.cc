// Writes to stdout nine minor collections and a major one, of a heap of eight tiles of 1,000 bytes.
// Event N is at 10 (N + 1) ms, of which N are compensation.
//
//   tiles 0 to 3   old: 1,000 bytes, 300 more after each minor collection, and 500 after the major
//   tiles 4 and 5  eden, linked: full at each start, and free at each end
//   tiles 6 and 7  free, and without memory
#include <algorithm>
#include <iostream>

#include "proto/layout_codec.h"
#include "proto/trace_writer.h"

namespace startrail {
namespace {

constexpr int64_t kEvents = 20;
constexpr uint64_t kMillisecond = 1'000'000;

HeapLayout LayoutAt(int64_t index) {
  const bool start = index % 2 == 0;
  const int64_t old = index == kEvents - 1 ? 500 : 1000 + 300 * ((index + 1) / 2);
  LayoutStream kind{"Kind", Presentation::kEnum, 0, 3, 0, "", {"Free", "Eden", "Old", "<b>x</b>"}};
  LayoutStream used{"Used", Presentation::kPercent, 0, 1000, 0, "bytes"};
  kind.summary = {-1, 0, 0, 0};  // the last tile does not count
  for (int64_t tile = 0; tile < 8; ++tile) {
    const bool eden = start && (tile == 4 || tile == 5);
    used.values.push_back(eden ? 1000 : std::clamp<int64_t>(old - 1000 * tile, 0, 1000));
    kind.values.push_back(eden ? 1 : (used.values.back() > 0 ? 2 : 0));
    ++kind.summary[kind.values.back()];
  }
  used.summary = {old + (start ? 2000 : 0)};
  LayoutSpace space{"Heap", "Region", 1000, 0x10000};
  space.control = {1, 1, 1, 1, kTileUsed | kTileSeparator | kTileLink, 1, 1, kTileUnused};
  space.streams = {kind, used};
  space.summary = {{"Old", static_cast<uint64_t>(old)}};

  HeapLayout layout;
  layout.event = static_cast<LayoutEvent>((start ? 0 : 2) + (index >= kEvents - 2 ? 1 : 0));
  layout.time = 10 * (index + 1) * kMillisecond;
  layout.compensation = index * kMillisecond;
  layout.collector = "Toy";
  layout.cause = "<i>full</i>";
  layout.used = used.summary[0];
  layout.committed = 7000;
  layout.spaces = {space};
  return layout;
}

std::string WriteTrace() {
  TraceHeader header;
  header.jvm = "Toy VM";
  header.schema.types = {{1, "HeapLayout", RecordKind::kEvent, {{"snapshot", FieldType::kBytes}}}};
  StringSink sink;
  TraceWriter writer(sink, header);
  EntryList entries;
  for (int64_t index = 0; index < kEvents; ++index) {
    const std::string snapshot = EncodeLayout(LayoutAt(index));
    entries.AddRecord(0, header.schema.types[0], std::vector<Value>{snapshot});
  }
  writer.WriteChunk(ThreadId::kNone, 0, {}, entries);
  writer.Finish({});
  return sink.bytes();
}

}  // namespace
}  // namespace startrail

int main() { std::cout << startrail::WriteTrace(); }
