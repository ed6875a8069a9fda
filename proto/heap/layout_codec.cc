#include "proto/layout_codec.h"

#include <algorithm>
#include <utility>

#include "proto/heap/member_codec.h"

namespace startrail {
namespace {

// Spaces, streams, names and totals together.
constexpr uint64_t kMaxParts = 65536;
constexpr uint8_t kAllMarks =
    kTileUsed | kTileBackground | kTileUnused | kTileSeparator | kTileLink;

struct LayoutMembers {
  static void Code(auto& code, Is<LayoutStream> auto& stream) {
    code(stream.name, stream.presentation, stream.min, stream.max, stream.max_stream, stream.unit,
         stream.names, stream.values, stream.summary);
  }
  static void Code(auto& code, Is<LayoutTotal> auto& total) { code(total.name, total.bytes); }
  static void Code(auto& code, Is<LayoutSpace> auto& space) {
    code(space.name, space.tile_title, space.tile_bytes, space.first_address, space.addresses,
         space.control, space.streams, space.summary);
  }
  static void Code(auto& code, Is<HeapLayout> auto& layout) {
    code(layout.event, layout.time, layout.compensation, layout.pause, layout.collector,
         layout.cause, layout.fallback, layout.used, layout.committed, layout.spaces);
  }
};

bool IsSound(const LayoutStream& stream, const LayoutSpace& space) {
  if (stream.presentation > Presentation::kEnum || stream.min > stream.max ||
      stream.max_stream >= space.streams.size() || stream.values.size() != space.tile_count()) {
    return false;
  }
  if (stream.presentation != Presentation::kEnum) return stream.summary.size() == 1;
  return stream.summary.size() == stream.names.size() &&
         std::ranges::all_of(stream.values, [&](int64_t value) {
           return static_cast<uint64_t>(value) < stream.names.size();
         });
}

bool IsSound(const LayoutSpace& space) {
  return (space.addresses.empty() || space.addresses.size() == space.tile_count()) &&
         std::ranges::all_of(space.control, [](uint8_t marks) { return marks <= kAllMarks; }) &&
         std::ranges::all_of(space.streams, [&](const auto& each) { return IsSound(each, space); });
}

}  // namespace

std::string EncodeLayout(const HeapLayout& layout) {
  MemberWriter<LayoutMembers> writer;
  writer(layout);
  return std::move(writer.out);
}

absl::StatusOr<HeapLayout> DecodeLayout(std::string_view bytes) {
  MemberReader<LayoutMembers> reader(bytes, kMaxParts);
  HeapLayout layout;
  reader(layout);
  if (!reader.ok() || !reader.at_end() || layout.event > LayoutEvent::kConnect ||
      !std::ranges::all_of(layout.spaces, [](const auto& space) { return IsSound(space); })) {
    return absl::DataLossError("a heap layout is malformed");
  }
  return layout;
}

absl::StatusOr<HeapLayout> LayoutOfRecord(const Record& record) {
  if (!record.type->FindField("snapshot")) {
    return absl::NotFoundError("the spec left out the field HeapLayout.snapshot");
  }
  return DecodeLayout(record.Get("snapshot").bytes);
}

}  // namespace startrail
