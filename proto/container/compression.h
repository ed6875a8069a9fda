// zstd and gzip behind one interface. A frame is a zstd frame or a gzip member.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/byte_sink.h"
#include "proto/container/trace.h"

namespace startrail {

class Compressor {
 public:
  enum class Then : uint8_t { kGoOn, kFlush, kEndFrame };

  static std::unique_ptr<Compressor> Create(Compression compression, std::optional<int> zstd_level);
  virtual ~Compressor() = default;

  // Throws std::bad_alloc if the library runs out of memory, which is its only way to fail.
  virtual void Compress(std::string_view bytes, Then then, ByteSink& out) = 0;
};

class Decompressor {
 public:
  struct Step {
    size_t consumed = 0;
    size_t produced = 0;
    bool frame_ended = false;
    const char* error = nullptr;
  };

  static std::unique_ptr<Decompressor> Create(Compression compression);
  virtual ~Decompressor() = default;

  virtual void StartFrame() = 0;
  // Never goes past the end of the frame.
  virtual Step Decompress(std::string_view in, std::span<char> out) = 0;
};

// What every frame that Startrail writes starts with. Not for kNone, like the two below.
std::string_view FrameMagic(Compression compression);

// A seal follows each frame, and holds the checksum of its stored bytes: a changed bit need not
// change what they decompress to. To other programs, it is a frame without content.
std::string MakeSeal(Compression compression, uint64_t checksum);
// What every seal starts with.
std::string_view SealMagic(Compression compression);

}  // namespace startrail
