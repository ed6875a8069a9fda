// Finds the sound packets of one file or stream, and says what is wrong between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/input_buffer.h"
#include "proto/container/frame_reader.h"
#include "proto/container/packet.h"

namespace startrail {

// A packet's body. It ends on a word boundary, which aligns the words of its last chunk.
class PacketBody {
 public:
  std::span<char> Resize(size_t size);
  std::string_view bytes() const { return bytes_; }
  size_t capacity() const { return capacity_words_ * sizeof(uint32_t); }

 private:
  std::unique_ptr<uint32_t[]> storage_;  // NOLINT(modernize-avoid-c-arrays)
  size_t capacity_words_ = 0;
  std::string_view bytes_;
};

struct SoundPacket {
  PacketPrefix prefix;
  uint64_t offset = 0;  // of the packet, or of its frame if it is compressed
  PacketBody body;
  // How much of that frame's content comes before it. Nothing if it began in an earlier frame.
  std::optional<uint64_t> offset_in_frame = {};
  bool starts_sealed_frame = false;

  PacketKind kind() const {
    return static_cast<PacketKind>(static_cast<uint8_t>(body.bytes().front()) >> 3);
  }
};

struct InputEnd {
  bool cut = false;  // inside a frame or packet
  int error = 0;     // the errno of a failed read
  uint64_t stored_bytes = 0;
  uint64_t raw_bytes = 0;
};

using PacketEvent = std::variant<SoundPacket, Damage, InputEnd>;

class PacketReader {
 public:
  // Waits for the first bytes, and passes over `skipped` bytes of what they decompress to.
  explicit PacketReader(int descriptor, InputOptions options = {}, uint64_t skipped = 0);

  // Reuses the memory of `spare` if it can.
  PacketEvent Next(PacketBody spare = {});

  Compression compression() const { return frames_.compression(); }
  // Tells a trace whose first packet is unsound from a file that is no trace.
  bool ResemblesTrace();

 private:
  size_t Read(std::span<char> out);
  // Returns false at damage to a frame, and at the end.
  bool Buffer(size_t size);
  bool ReadBody(std::span<char> body);
  void SkipToSync();
  PacketEvent Interruption(bool inside_packet);
  uint64_t Offset() const;
  std::string_view buffered() const { return std::string_view(buffer_).substr(buffer_start_); }

  InputBuffer input_;
  FrameReader frames_;
  std::string buffer_;
  size_t buffer_start_ = 0;
  uint64_t raw_bytes_ = input_.offset();
  uint64_t frame_offset_ = UINT64_MAX;  // of the frame that was read last
  uint64_t raw_bytes_before_frame_ = 0;
  bool searching_ = false;  // for a packet, after damage
  bool seen_sync_ = false;
};

}  // namespace startrail
