// Base-128 varints, as in Protocol Buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

namespace startrail {

inline constexpr size_t kMaxVarintBytes = 10;

template <typename Iterator>
Iterator PutVarint(Iterator out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline void AppendVarint(std::string& out, uint64_t value) {
  PutVarint(std::back_inserter(out), value);
}

// Maps a signed number to an unsigned one that is small if it is near zero.
inline uint64_t ZigZag(uint64_t number) { return (number << 1) ^ (0 - (number >> 63)); }
inline uint64_t UnZigZag(uint64_t number) { return (number >> 1) ^ (0 - (number & 1)); }

// Takes one varint off the front of `in`.
inline std::optional<uint64_t> TakeVarint(std::string_view& in) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !in.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace startrail
