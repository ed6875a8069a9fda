#include "proto/container/packet_writer.h"

#include <algorithm>

namespace startrail {
namespace {

constexpr size_t kBatchBytes = size_t{32} << 10;

// Damage costs the rest of its frame, and every frame starts compressing afresh. So frames grow
// with the trace, up to a size at which that start no longer matters.
constexpr uint64_t kMinFrameBytes = uint64_t{32} << 10;
constexpr uint64_t kMaxFrameBytes = uint64_t{1} << 20;
constexpr uint64_t kTraceBytesPerFrameByte = 8;
constexpr uint64_t kMaxFrameRawBytes = uint64_t{256} << 20;

}  // namespace

PacketWriter::PacketWriter(ByteSink& sink, uint64_t trace_id, PacketKind chunk_kind,
                           Compression compression, std::optional<int> zstd_level)
    : sink_(sink),
      trace_id_(trace_id),
      chunk_kind_(chunk_kind),
      compression_(compression),
      compressor_(Compressor::Create(compression, zstd_level)) {}

void PacketWriter::WritePacket(std::string_view body) {
  WriteBatch();
  Compress(body, {});
}

void PacketWriter::WriteChunk(const ChunkBytes& chunk) {
  AppendChunkHead(batch_, chunk_kind_, chunk);
  if (batch_.size() + chunk.words.size() < kBatchBytes) {
    batch_.append(chunk.words);
  } else {
    WriteBatch(chunk.words);
  }
}

void PacketWriter::WriteChunk(ChunkBytes chunk, const PackedWords& words) {
  segments_.Encode(words, chunk);
  WriteChunk(chunk);
}

void PacketWriter::Flush() {
  WriteBatch();
  if (unflushed_) compressor_->Compress({}, Compressor::Then::kFlush, *this);
  unflushed_ = false;
}

void PacketWriter::EndFrame() {
  WriteBatch();
  CloseFrame();
}

void PacketWriter::Write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (compression_ != Compression::kNone) frame_checksum_.Add(bytes);
  stored_bytes_ += bytes.size();
  sink_.Write(bytes);
}

void PacketWriter::WriteBatch(std::string_view last_words) {
  if (batch_.empty()) return;
  Compress(batch_, last_words);
  batch_.clear();
}

void PacketWriter::Compress(std::string_view head, std::string_view tail) {
  body_checksum_.Add(head);
  body_checksum_.Add(tail);
  const std::string prefix =
      PacketPrefix{head.size() + tail.size(), trace_id_, sequence_++, body_checksum_.Take()}
          .Encode();
  for (const std::string_view piece : {std::string_view(prefix), head, tail}) {
    if (!piece.empty()) compressor_->Compress(piece, Compressor::Then::kGoOn, *this);
    frame_raw_bytes_ += piece.size();
  }
  unflushed_ = true;
  const uint64_t frame_limit =
      std::clamp(frame_start_ / kTraceBytesPerFrameByte, kMinFrameBytes, kMaxFrameBytes);
  if (stored_bytes_ - frame_start_ >= frame_limit || frame_raw_bytes_ >= kMaxFrameRawBytes) {
    CloseFrame();
  }
}

void PacketWriter::CloseFrame() {
  if (frame_raw_bytes_ == 0) return;
  if (compression_ != Compression::kNone) {
    compressor_->Compress({}, Compressor::Then::kEndFrame, *this);
    const std::string seal = MakeSeal(compression_, frame_checksum_.Take());
    stored_bytes_ += seal.size();
    sink_.Write(seal);
  }
  segments_.Restart();  // so that a reader can go on at any frame
  frame_start_ = stored_bytes_;
  frame_raw_bytes_ = 0;
  unflushed_ = false;
}

}  // namespace startrail
