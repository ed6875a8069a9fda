#include "proto/trace_reader.h"

#include <sys/stat.h>

#include <cstring>
#include <utility>

#include "proto/container/chunk_codec.h"
#include "proto/container/messages.h"
#include "proto/container/read_ahead.h"
#include "proto/container/segment_codec.h"
#include "proto/container/trace_audit.h"
#include "proto/container/trace_input.h"
#include "proto/records/entry_codec.h"

namespace startrail {
namespace {

uint64_t StoredSize(const TraceInput& input) {
  uint64_t size = 0;
  for (const auto& [name, descriptor] : input.sources) {
    struct stat status {};
    const int error =
        descriptor.valid() ? fstat(descriptor.get(), &status) : stat(name.c_str(), &status);
    if (error == 0 && S_ISREG(status.st_mode)) size += status.st_size;
  }
  return size;
}

class Reader final : public TraceReader {
 public:
  Reader(TraceInput input, const ReadOptions& options)
      : on_progress_(options.on_progress),
        stored_size_(StoredSize(input)),
        audit_(std::move(input.split_path), options.only_this_part),
        ahead_(std::move(input.sources)) {}

  absl::Status ReadHeader() {
    if (!NextPacket()) {
      if (!failure_.ok()) return failure_;
      return absl::DataLossError(summary().problems.front());
    }
    absl::StatusOr<PartHeader> part = DecodeHeader(std::exchange(unread_, {}));
    if (!part.ok()) {
      return {part.status().code(), source_ + ": " + std::string(part.status().message())};
    }
    audit_.StartPart(*part);
    header_ = std::move(part->header);
    decoder_ = EntryDecoder(header_.schema);
    return absl::OkStatus();
  }

  const TraceHeader& header() const override { return header_; }
  const ReadSummary& summary() const override { return audit_.summary(); }

  const TraceItem* Next() override {
    while (!unread_.empty() || NextPacket()) {
      // A header brings no item, and explains the gap before it.
      if (packet_.kind() != PacketKind::kHeader && audit_.TakeGap()) {
        segments_.Forget();
        return &(item_ = Gap());
      }
      const absl::StatusOr<bool> has_item = TakeItem();
      if (has_item.ok() && *has_item) return &item_;
      if (has_item.ok()) continue;
      audit_.ReportLoss({packet_.offset, std::string(has_item.status().message())});
    }
    return nullptr;
  }

 private:
  bool NextPacket() {
    while (!ended_) {
      std::optional<ReadAhead::Event> event = ahead_.Next();
      if (!event) {
        ended_ = true;
        audit_.EndTrace();
        if (on_progress_) on_progress_(summary().stored_bytes, summary().stored_bytes);
      } else if (auto* packet = std::get_if<SoundPacket>(&*event)) {
        ahead_.Recycle(std::exchange(packet_, std::move(*packet)).body);
        if (on_progress_) on_progress_(summary().stored_bytes + packet_.offset, stored_size_);
        if (!audit_.Admit(packet_)) continue;
        unread_ = packet_.body.bytes();
        return true;
      } else if (const auto* start = std::get_if<ReadAhead::SourceStart>(&*event)) {
        source_ = start->name;
        audit_.StartSource(start->name, start->compression);
      } else if (const auto* damage = std::get_if<Damage>(&*event)) {
        audit_.Report(*damage);
      } else if (const auto* end = std::get_if<InputEnd>(&*event)) {
        audit_.EndSource(*end);
      } else {
        failure_ = std::get<absl::Status>(*event);
        audit_.Report(Integrity::kDamaged, std::string(failure_.message()));
      }
    }
    return false;
  }

  // Decodes the front of the packet, and returns whether that gave an item.
  absl::StatusOr<bool> TakeItem() {
    const PacketKind kind = packet_.kind();
    if (kind == PacketKind::kChunks || kind == PacketKind::kRepeatedChunks) return TakeChunkItem();
    const std::string_view body = std::exchange(unread_, {});
    if (kind == PacketKind::kCheckpoint) {
      absl::StatusOr<Checkpoint> checkpoint = DecodeCheckpoint(body);
      if (!checkpoint.ok()) return checkpoint.status();
      item_ = *std::move(checkpoint);
      return true;
    }
    if (kind == PacketKind::kHeader) {
      const absl::StatusOr<PartHeader> part = DecodeHeader(body);
      if (!part.ok()) return part.status();
      audit_.StartPart(*part);
      return false;
    }
    if (kind != PacketKind::kFooter) return absl::DataLossError("a packet is of no known kind");
    absl::StatusOr<std::optional<TraceFooter>> footer = DecodeFooter(body);
    if (!footer.ok()) return footer.status();
    audit_.EndPart(*std::move(footer));
    return false;
  }

  absl::StatusOr<bool> TakeChunkItem() {
    const std::optional<ChunkBytes> bytes = TakeChunk(unread_);
    if (!bytes) {
      unread_ = {};
      return absl::DataLossError("a chunk is malformed");
    }
    const absl::StatusOr<ChunkWords> words =
        bytes->segments.empty() ? ChunkWords(Aligned(bytes->words)) : segments_.Decode(*bytes);
    if (!words.ok()) return words.status();
    if (absl::Status status = decoder_.Decode(bytes->entries, words->size()); !status.ok()) {
      return status;
    }
    item_ = Chunk{bytes->thread, bytes->time, *words, decoder_.entries()};
    return true;
  }

  // Copies only small chunks: a large one ends its packet, and so is aligned.
  std::span<const uint32_t> Aligned(std::string_view bytes) {
    const size_t count = bytes.size() / sizeof(uint32_t);
    if (count == 0) return {};
    if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint32_t) == 0) {
      return {reinterpret_cast<const uint32_t*>(bytes.data()), count};
    }
    copied_words_.resize(count);
    std::memcpy(copied_words_.data(), bytes.data(), bytes.size());
    return copied_words_;
  }

  std::function<void(uint64_t, uint64_t)> on_progress_;
  uint64_t stored_size_;
  TraceAudit audit_;
  ReadAhead ahead_;
  TraceHeader header_;
  EntryDecoder decoder_{header_.schema};
  std::string source_;
  absl::Status failure_;
  SoundPacket packet_;
  std::string_view unread_;
  SegmentDecoder segments_;
  std::vector<uint32_t> copied_words_;
  TraceItem item_;
  bool ended_ = false;
};

absl::StatusOr<std::unique_ptr<TraceReader>> Start(TraceInput input, const ReadOptions& options) {
  auto reader = std::make_unique<Reader>(std::move(input), options);
  if (absl::Status status = reader->ReadHeader(); !status.ok()) return status;
  return std::unique_ptr<TraceReader>(std::move(reader));
}

}  // namespace

absl::StatusOr<std::unique_ptr<TraceReader>> TraceReader::Open(std::string_view trace,
                                                               const ReadOptions& options) {
  absl::StatusOr<TraceInput> input = OpenTraceInput(trace, options);
  if (!input.ok()) return input.status();
  return Start(*std::move(input), options);
}

absl::StatusOr<std::unique_ptr<TraceReader>> TraceReader::OpenDescriptor(int descriptor,
                                                                         std::string_view name) {
  TraceInput input;
  input.sources.push_back({std::string(name), FileDescriptor(descriptor)});
  return Start(std::move(input), {});
}

}  // namespace startrail
