// Decompresses a run of frames, checks their seals, and finds the next frame after a bad one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/checksum.h"
#include "base/input_buffer.h"
#include "proto/container/compression.h"

namespace startrail {

struct Damage {
  uint64_t offset = 0;  // in the stored bytes
  std::string cause;
};

class FrameReader {
 public:
  // Waits for the first bytes, which tell the compression.
  explicit FrameReader(InputBuffer& input);

  // Returns 0 where TakeDamage has something, and otherwise only at the end.
  size_t Read(std::span<char> out);
  std::optional<Damage> TakeDamage();

  Compression compression() const { return compression_; }
  // Where the frame last read from starts.
  uint64_t frame_offset() const { return frame_offset_; }
  // Whether Startrail made the frames, and not a program that compressed the trace afterwards.
  bool sealed() const { return seen_seal_; }
  // Whether the input ended inside a frame or its seal.
  bool cut() const { return cut_; }

 private:
  enum class Place : uint8_t { kBeforeFrame, kInFrame, kAfterFrame, kEnd };

  size_t ReadFrame(std::span<char> out);
  void CheckSeal();
  // Returns false if no other frame follows the start of this one.
  bool FindNextFrame();

  InputBuffer& input_;
  const Compression compression_;
  const std::unique_ptr<Decompressor> decompressor_;
  Checksum checksum_;
  Place place_ = Place::kBeforeFrame;
  uint64_t frame_offset_ = 0;
  uint64_t reread_bytes_ = 0;
  // A trace that another program has compressed has no seals. Otherwise every frame needs one.
  bool seen_seal_ = false;
  std::optional<uint64_t> unsealed_frame_;
  std::optional<Damage> damage_;
  bool cut_ = false;
};

}  // namespace startrail
