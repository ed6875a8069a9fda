#include "proto/container/packet.h"

#include <bit>
#include <cstring>

#include "base/checksum.h"

namespace startrail {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they are");

constexpr char kPacketTag = 0x0a;
constexpr char kTraceIdTag = 0x11;
constexpr char kSequenceTag = 0x19;
constexpr char kBodyChecksumTag = 0x21;
constexpr char kPrefixChecksumTag = 0x2d;
constexpr int kLengthBytes = 4;
// What the packet's length covers besides the body.
constexpr size_t kFieldBytes = PacketPrefix::kSize - PacketPrefix::kSyncOffset;

template <typename Number>
void AppendFixed(std::string& out, char tag, Number number) {
  out.push_back(tag);
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

uint64_t TakeFixed64(std::string_view& bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes.data() + 1, sizeof number);
  bytes.remove_prefix(1 + sizeof number);
  return number;
}

}  // namespace

std::string PacketPrefix::Encode() const {
  std::string out;
  out.reserve(kSize);
  out.push_back(kPacketTag);
  // A varint padded to a fixed size, which Protocol Buffers allow.
  const size_t length = kFieldBytes + body_size;
  for (int i = 0; i < kLengthBytes; ++i) {
    out.push_back(
        static_cast<char>((length >> (7 * i) & 0x7f) | (i + 1 < kLengthBytes ? 0x80 : 0)));
  }
  out.append(kSync);
  AppendFixed(out, kTraceIdTag, trace_id);
  AppendFixed(out, kSequenceTag, sequence);
  AppendFixed(out, kBodyChecksumTag, body_checksum);
  AppendFixed(out, kPrefixChecksumTag, static_cast<uint32_t>(ChecksumOf(out)));
  return out;
}

std::optional<PacketPrefix> PacketPrefix::Decode(std::string_view bytes) {
  if (bytes.size() < kSize) return std::nullopt;
  size_t length = 0;
  for (int i = 0; i < kLengthBytes; ++i) {
    length |= static_cast<size_t>(bytes[1 + i] & 0x7f) << (7 * i);
  }
  if (length <= kFieldBytes) return std::nullopt;
  std::string_view fields = bytes.substr(kSyncOffset + kSync.size());
  PacketPrefix prefix;
  prefix.body_size = length - kFieldBytes;
  prefix.trace_id = TakeFixed64(fields);
  prefix.sequence = TakeFixed64(fields);
  prefix.body_checksum = TakeFixed64(fields);
  if (!bytes.starts_with(prefix.Encode())) return std::nullopt;
  return prefix;
}

}  // namespace startrail
