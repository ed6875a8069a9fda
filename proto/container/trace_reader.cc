#include "proto/trace_reader.h"

#include <cstring>
#include <utility>

#include "proto/container/chunk_codec.h"
#include "proto/container/messages.h"
#include "proto/container/read_ahead.h"
#include "proto/container/segment_codec.h"
#include "proto/container/trace_audit.h"
#include "proto/container/trace_files.h"
#include "proto/records/entry_codec.h"

namespace startrail {
namespace {

// What all readers of one trace share.
struct OpenedTrace {
  TraceFiles files;
  bool only_this_part = false;
  std::optional<uint64_t> id = {};
  TraceHeader header = {};
};

class Reader final : public TraceReader {
 public:
  Reader(std::shared_ptr<OpenedTrace> trace, TraceInput input, const ReadOptions& options,
         bool at_start)
      : trace_(std::move(trace)),
        on_progress_(options.on_progress),
        audit_(std::move(input.split_path), options.only_this_part),
        ahead_(std::move(input.sources), /*seen_header=*/!at_start) {}

  absl::Status ReadHeader() {
    if (!NextPacket()) {
      if (!failure_.ok()) return failure_;
      return absl::DataLossError(summary().problems.front());
    }
    absl::StatusOr<PartHeader> part = DecodeHeader(std::exchange(unread_, {}));
    if (!part.ok()) return Explained(source_, part.status());
    audit_.StartPart(*part);
    if (trace_->id) return absl::OkStatus();
    trace_->id = packet_.prefix.trace_id;
    trace_->header = std::move(part->header);
    decoder_ = EntryDecoder(header().schema);
    return absl::OkStatus();
  }

  const TraceHeader& header() const override { return trace_->header; }
  const ReadSummary& summary() const override { return audit_.summary(); }
  ReadPosition position() const override { return position_; }
  std::optional<TraceIdentity> identity() const override {
    return trace_->files.Identity(*trace_->id);
  }

  absl::StatusOr<std::unique_ptr<TraceReader>> ReadFrom(
      const ReadPosition& position) const override {
    absl::StatusOr<TraceInput> input = trace_->files.OpenAt(position);
    if (!input.ok()) return input.status();
    const ReadOptions options{.only_this_part = trace_->only_this_part, .on_listening = {}};
    auto reader =
        std::make_unique<Reader>(trace_, *std::move(input), options, position.unread == 0);
    if (!reader->SkipTo(position)) return TraceChanged(source_);
    return std::unique_ptr<TraceReader>(std::move(reader));
  }

  const TraceItem* Next() override {
    ++position_.items;
    while (!unread_.empty() || NextPacket()) {
      // A header brings no item, and explains the gap before it.
      if (packet_.kind() != PacketKind::kHeader && audit_.TakeGap()) {
        segments_.Forget();
        needs_segments_ = false;
        return &(item_ = Gap());
      }
      const size_t unread = unread_.size();
      const uint64_t dictionary = segments_.serial();
      const absl::StatusOr<bool> has_item = TakeItem();
      if (has_item.ok() && *has_item) {
        NotePosition(unread, segments_.serial() != dictionary);
        return &item_;
      }
      if (has_item.ok()) continue;
      audit_.ReportLoss({packet_.offset, std::string(has_item.status().message())});
    }
    return nullptr;
  }

 private:
  // Counts from the new item, if it is a chunk that needs nothing before it.
  void NotePosition(size_t unread, bool new_dictionary) {
    const auto* chunk = std::get_if<Chunk>(&item_);
    if (chunk == nullptr || (needs_segments_ && !new_dictionary)) return;
    needs_segments_ = !chunk->words.segments().empty();
    if (packet_.kind() != PacketKind::kChunks || !packet_.offset_in_frame) return;
    position_ = {file_,  packet_.offset, *packet_.offset_in_frame, packet_.prefix.body_checksum,
                 unread, /*items=*/1};
    audit_.Save(position_);
  }

  // False if the position's packet is not where it was.
  bool SkipTo(const ReadPosition& position) {
    if (position.unread == 0) {
      if (!ReadHeader().ok()) return false;
    } else {
      if (!NextPacket() || packet_.prefix.body_checksum != position.checksum ||
          packet_.offset != position.offset || position.unread > unread_.size()) {
        return false;
      }
      unread_.remove_prefix(unread_.size() - position.unread);
      audit_.Restore(position);
    }
    if (packet_.prefix.trace_id != trace_->id) return false;
    position_ = position;
    position_.items = 0;
    for (uint64_t i = 0; i < position.items; ++i) {
      if (Next() == nullptr) return false;
    }
    return true;
  }

  bool NextPacket() {
    while (!ended_) {
      std::optional<ReadAhead::Event> event = ahead_.Next();
      if (!event) {
        ended_ = true;
        trace_->files.NoteEnd();
        audit_.EndTrace();
        if (on_progress_) on_progress_(summary().stored_bytes, summary().stored_bytes);
      } else if (auto* packet = std::get_if<SoundPacket>(&*event)) {
        ahead_.Recycle(std::exchange(packet_, std::move(*packet)).body);
        if (on_progress_)
          on_progress_(summary().stored_bytes + packet_.offset, trace_->files.size());
        if (!audit_.Admit(packet_)) continue;
        unread_ = packet_.body.bytes();
        if (packet_.starts_sealed_frame) needs_segments_ = false;
        return true;
      } else if (const auto* start = std::get_if<ReadAhead::SourceStart>(&*event)) {
        source_ = start->name;
        file_ = start->file;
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

  std::shared_ptr<OpenedTrace> trace_;
  std::function<void(uint64_t, uint64_t)> on_progress_;
  TraceAudit audit_;
  ReadAhead ahead_;
  EntryDecoder decoder_{trace_->header.schema};
  std::string source_;
  absl::Status failure_;
  SoundPacket packet_;
  std::string_view unread_;
  SegmentDecoder segments_;
  std::vector<uint32_t> copied_words_;
  TraceItem item_;
  bool ended_ = false;
  uint64_t file_ = 0;
  ReadPosition position_;
  bool needs_segments_ = false;  // the next chunk may repeat segments of earlier ones
};

absl::StatusOr<std::unique_ptr<TraceReader>> Start(TraceInput input, const ReadOptions& options) {
  auto trace = std::make_shared<OpenedTrace>(
      OpenedTrace{TraceFiles(input, options.save_stream), options.only_this_part});
  auto reader =
      std::make_unique<Reader>(std::move(trace), std::move(input), options, /*at_start=*/true);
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

absl::StatusOr<std::unique_ptr<TraceReader>> TraceReader::OpenDescriptor(
    int descriptor, std::string_view name, const ReadOptions& options) {
  TraceInput input;
  input.sources.push_back({std::string(name), FileDescriptor(descriptor)});
  return Start(std::move(input), options);
}

}  // namespace startrail
