// The fixed-size prefix that lets a reader find a packet, and tell whether it is sound.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace startrail {

// The field numbers of the bodies in trace.proto.
enum class PacketKind : uint8_t { kHeader = 6, kChunks, kRepeatedChunks, kCheckpoint, kFooter };

struct PacketPrefix {
  static constexpr size_t kSize = 46;
  // The tag and value of the `sync` field, and where they are in the prefix.
  static constexpr std::string_view kSync = "\x09\x89Strail\x1a";
  static constexpr size_t kSyncOffset = 5;

  size_t body_size = 0;  // with the prefix, under 256 MiB
  uint64_t trace_id = 0;
  uint64_t sequence = 0;
  uint64_t body_checksum = 0;

  std::string Encode() const;
  // Nothing unless `bytes` starts with a prefix that passes its own checksum.
  static std::optional<PacketPrefix> Decode(std::string_view bytes);
};

}  // namespace startrail
