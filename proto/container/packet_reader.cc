#include "proto/container/packet_reader.h"

#include <algorithm>
#include <utility>

#include "base/checksum.h"

namespace startrail {
namespace {

constexpr size_t kSearchBytes = size_t{64} << 10;

}  // namespace

std::span<char> PacketBody::Resize(size_t size) {
  const size_t words = (size + sizeof(uint32_t) - 1) / sizeof(uint32_t);
  if (words > capacity_words_) {
    // Left uninitialised, so that a length which the input does not back up costs no memory.
    capacity_words_ = words + words / 8;
    storage_.reset(new uint32_t[capacity_words_]);  // NOLINT(modernize-make-unique)
  }
  char* start = reinterpret_cast<char*>(storage_.get() + words) - size;
  bytes_ = {start, size};
  return {start, size};
}

PacketReader::PacketReader(int descriptor, InputOptions options, uint64_t skipped)
    : input_(descriptor, std::move(options)), frames_(input_) {
  for (; skipped > 0 && Buffer(std::min(skipped, kSearchBytes)); buffer_.clear()) {
    skipped -= buffer_.size();
  }
}

size_t PacketReader::Read(std::span<char> out) {
  const size_t read = frames_.Read(out);
  if (std::exchange(frame_offset_, frames_.frame_offset()) != frames_.frame_offset()) {
    raw_bytes_before_frame_ = raw_bytes_;
  }
  raw_bytes_ += read;
  return read;
}

PacketEvent PacketReader::Next(PacketBody spare) {
  std::optional<PacketPrefix> prefix;
  while (true) {
    if (!Buffer(PacketPrefix::kSize)) return Interruption(!buffered().empty());
    seen_sync_ |= buffered().substr(PacketPrefix::kSyncOffset).starts_with(PacketPrefix::kSync);
    prefix = PacketPrefix::Decode(buffered());
    if (prefix) break;
    if (!std::exchange(searching_, true)) {
      return Damage{Offset(), compression() == Compression::kNone
                                  ? "no packet starts here"
                                  : "the frame that starts here holds bytes that are no packet"};
    }
    SkipToSync();
  }
  searching_ = false;
  SoundPacket packet{*prefix, Offset(), std::move(spare)};
  if (const uint64_t start = raw_bytes_ - buffered().size(); start >= raw_bytes_before_frame_) {
    packet.offset_in_frame =
        compression() == Compression::kNone ? 0 : start - raw_bytes_before_frame_;
    packet.starts_sealed_frame = frames_.sealed() && start == raw_bytes_before_frame_;
  }
  buffer_start_ += PacketPrefix::kSize;
  if (!ReadBody(packet.body.Resize(prefix->body_size))) return Interruption(true);
  if (ChecksumOf(packet.body.bytes()) != prefix->body_checksum) {
    return Damage{packet.offset, compression() == Compression::kNone
                                     ? "the packet that starts here fails its checksum"
                                     : "a packet in the frame that starts here fails its checksum"};
  }
  return packet;
}

bool PacketReader::ResemblesTrace() {
  if (seen_sync_) return true;
  input_.StepBackTo(0);
  const std::string_view start = input_.Peek(0).substr(0, kSearchBytes);
  if (start.size() < PacketPrefix::kSize && compression() == Compression::kNone) {
    const std::string_view sync = start.substr(std::min(start.size(), PacketPrefix::kSyncOffset));
    return start.empty() ||
           (start.front() == PacketPrefix().Encode().front() &&
            PacketPrefix::kSync.starts_with(sync.substr(0, PacketPrefix::kSync.size())));
  }
  const auto holds = [&](std::string_view mark) { return start.find(mark) != start.npos; };
  return frames_.cut() || holds(PacketPrefix::kSync) || holds(SealMagic(Compression::kZstd)) ||
         holds(SealMagic(Compression::kGzip));
}

bool PacketReader::Buffer(size_t size) {
  while (buffered().size() < size) {
    buffer_.erase(0, std::exchange(buffer_start_, 0));
    const size_t held = buffer_.size();
    buffer_.resize(searching_ ? held + kSearchBytes : size);
    const size_t read = Read(std::span(buffer_).subspan(held));
    buffer_.resize(held + read);
    if (read == 0) return false;
  }
  return true;
}

bool PacketReader::ReadBody(std::span<char> body) {
  size_t filled = buffered().copy(body.data(), body.size());
  buffer_start_ += filled;
  while (filled < body.size()) {
    const size_t read = Read(body.subspan(filled));
    if (read == 0) return false;
    filled += read;
  }
  return true;
}

void PacketReader::SkipToSync() {
  const size_t sync = buffered().find(PacketPrefix::kSync, PacketPrefix::kSyncOffset + 1);
  buffer_start_ += sync != std::string_view::npos ? sync - PacketPrefix::kSyncOffset
                                                  : buffered().size() - PacketPrefix::kSize + 1;
}

PacketEvent PacketReader::Interruption(bool inside_packet) {
  buffer_.clear();
  buffer_start_ = 0;
  if (std::optional<Damage> damage = frames_.TakeDamage()) return *std::move(damage);
  return InputEnd{inside_packet || frames_.cut(), input_.error(), input_.offset(), raw_bytes_};
}

uint64_t PacketReader::Offset() const {
  return compression() == Compression::kNone ? raw_bytes_ - buffered().size()
                                             : frames_.frame_offset();
}

}  // namespace startrail
