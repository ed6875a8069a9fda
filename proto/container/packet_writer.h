// Numbers and checksums packets, and compresses them into sealed frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/byte_sink.h"
#include "base/checksum.h"
#include "proto/container/chunk_codec.h"
#include "proto/container/compression.h"
#include "proto/container/packet.h"
#include "proto/container/segment_codec.h"

namespace startrail {

class PacketWriter final : private ByteSink {
 public:
  // `chunk_kind` says whether its chunks are new or repeated.
  PacketWriter(ByteSink& sink, uint64_t trace_id, PacketKind chunk_kind, Compression compression,
               std::optional<int> zstd_level);

  void WritePacket(std::string_view body);
  // Small chunks share a packet.
  void WriteChunk(const ChunkBytes& chunk);
  // The words take the place of the chunk's.
  void WriteChunk(ChunkBytes chunk, const PackedWords& words);
  void Flush();
  void EndFrame();

  uint64_t packets() const { return sequence_; }
  // What the sink has had so far.
  uint64_t stored_bytes() const { return stored_bytes_; }

 private:
  // Takes the compressor's output.
  void Write(std::string_view bytes) override;
  void WriteBatch(std::string_view last_words = {});
  void Compress(std::string_view head, std::string_view tail);
  void CloseFrame();

  ByteSink& sink_;
  const uint64_t trace_id_;
  const PacketKind chunk_kind_;
  const Compression compression_;
  const std::unique_ptr<Compressor> compressor_;
  Checksum body_checksum_;
  Checksum frame_checksum_;
  SegmentEncoder segments_;
  std::string batch_;
  uint64_t sequence_ = 0;
  uint64_t stored_bytes_ = 0;
  uint64_t frame_start_ = 0;
  uint64_t frame_raw_bytes_ = 0;
  bool unflushed_ = false;
};

}  // namespace startrail
