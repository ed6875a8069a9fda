// The Chunk message of trace.proto. Generated code would copy the words; this leaves them in place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/container/packet.h"
#include "proto/records/ids.h"

namespace startrail {

struct ChunkBytes {
  ThreadId thread = ThreadId::kNone;
  uint64_t time = 0;
  std::string_view entries;
  std::string_view words;
  // Those of the segments come first; see segment_codec.h.
  uint64_t known_segments = 0;
  std::string_view segments = {};
  std::string_view segment_words = {};
};

// Appends the chunk to a packet's body, but for the words themselves, which must come next.
void AppendChunkHead(std::string& body, PacketKind kind, const ChunkBytes& chunk);

// Takes one chunk off the front of a packet's body. Nothing if it is malformed.
std::optional<ChunkBytes> TakeChunk(std::string_view& body);

}  // namespace startrail
