#include "proto/container/chunk_codec.h"

#include <bit>

#include "base/varint.h"

namespace startrail {
namespace {

constexpr int kWireTypeBits = 3;
constexpr uint64_t kVarint = 0;
constexpr uint64_t kLengthDelimited = 2;

constexpr uint64_t Tag(uint64_t field, uint64_t wire_type) {
  return field << kWireTypeBits | wire_type;
}

constexpr uint64_t kThreadTag = Tag(1, kVarint);
constexpr uint64_t kTimeTag = Tag(2, kVarint);
constexpr uint64_t kEntriesTag = Tag(3, kLengthDelimited);
constexpr uint64_t kWordsTag = Tag(4, kLengthDelimited);
constexpr uint64_t kKnownSegmentsTag = Tag(5, kVarint);
constexpr uint64_t kSegmentsTag = Tag(6, kLengthDelimited);
constexpr uint64_t kSegmentWordsTag = Tag(7, kLengthDelimited);

struct WireField {
  uint64_t tag = 0;
  uint64_t number = 0;
  std::string_view bytes;
};

size_t FieldSize(uint64_t number) { return 1 + (std::bit_width(number | 1) + 6) / 7; }

size_t FieldSize(std::string_view bytes) { return FieldSize(bytes.size()) + bytes.size(); }

void AppendField(std::string& out, uint64_t tag, uint64_t number) {
  AppendVarint(out, tag);
  AppendVarint(out, number);
}

void AppendField(std::string& out, uint64_t tag, std::string_view bytes) {
  AppendField(out, tag, bytes.size());
  out.append(bytes);
}

std::optional<WireField> TakeField(std::string_view& in) {
  const std::optional<uint64_t> tag = TakeVarint(in);
  const std::optional<uint64_t> number = TakeVarint(in);
  if (!tag || !number) return std::nullopt;
  const uint64_t wire_type = *tag & ((1U << kWireTypeBits) - 1);
  if (wire_type == kVarint) return WireField{*tag, *number, {}};
  if (wire_type != kLengthDelimited || *number > in.size()) return std::nullopt;
  const std::string_view bytes = in.substr(0, *number);
  in.remove_prefix(bytes.size());
  return WireField{*tag, 0, bytes};
}

}  // namespace

void AppendChunkHead(std::string& body, PacketKind kind, const ChunkBytes& chunk) {
  const auto thread = static_cast<uint64_t>(chunk.thread);
  size_t size =
      FieldSize(thread) + FieldSize(chunk.time) + FieldSize(chunk.entries) + FieldSize(chunk.words);
  if (!chunk.segments.empty()) {
    size += FieldSize(chunk.known_segments) + FieldSize(chunk.segments) +
            FieldSize(chunk.segment_words);
  }
  AppendField(body, Tag(static_cast<uint64_t>(kind), kLengthDelimited), size);
  AppendField(body, kThreadTag, thread);
  AppendField(body, kTimeTag, chunk.time);
  AppendField(body, kEntriesTag, chunk.entries);
  if (!chunk.segments.empty()) {
    AppendField(body, kKnownSegmentsTag, chunk.known_segments);
    AppendField(body, kSegmentWordsTag, chunk.segment_words);
    AppendField(body, kSegmentsTag, chunk.segments);
  }
  AppendField(body, kWordsTag, chunk.words.size());
}

std::optional<ChunkBytes> TakeChunk(std::string_view& body) {
  std::optional<WireField> message = TakeField(body);
  if (!message) return std::nullopt;
  ChunkBytes chunk;
  while (!message->bytes.empty()) {
    const std::optional<WireField> field = TakeField(message->bytes);
    if (!field) return std::nullopt;
    if (field->tag == kThreadTag) chunk.thread = static_cast<ThreadId>(field->number);
    if (field->tag == kTimeTag) chunk.time = field->number;
    if (field->tag == kEntriesTag) chunk.entries = field->bytes;
    if (field->tag == kWordsTag) chunk.words = field->bytes;
    if (field->tag == kKnownSegmentsTag) chunk.known_segments = field->number;
    if (field->tag == kSegmentsTag) chunk.segments = field->bytes;
    if (field->tag == kSegmentWordsTag) chunk.segment_words = field->bytes;
  }
  if (chunk.words.size() % sizeof(uint32_t) != 0) return std::nullopt;
  return chunk;
}

}  // namespace startrail
