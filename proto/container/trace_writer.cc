#include "proto/trace_writer.h"

#include <unistd.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "base/checksum.h"
#include "proto/container/messages.h"
#include "proto/container/packet_writer.h"
#include "proto/container/repeats.h"

namespace startrail {
namespace {

uint64_t NewTraceId() {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return ChecksumOf(std::to_string(getpid()) + " " + std::to_string(now));
}

}  // namespace

struct TraceWriter::State {
  ByteSink& sink;
  TraceHeader header;
  Compression compression;
  std::vector<uint32_t> unpacked = {};
  std::optional<PacketWriter> packets = std::nullopt;
  std::optional<Repeats> repeats = std::nullopt;
  uint64_t opening_bytes = 0;
  uint64_t opened_at = 0;  // in the stored bytes of `packets`
  uint64_t chunks = 0;
  uint64_t words = 0;
  uint64_t entries = 0;
};

TraceWriter::TraceWriter(ByteSink& sink, TraceHeader header, Compression compression,
                         std::optional<int> zstd_level)
    : state_(new State{sink, std::move(header), compression}) {
  const uint64_t trace_id = NewTraceId();
  state_->packets.emplace(sink, trace_id, PacketKind::kChunks, compression, zstd_level);
  if (state_->header.part != 0) {
    state_->repeats.emplace(state_->header.schema, trace_id, compression, zstd_level);
  }
  WriteAlone(EncodeHeader(state_->header, 0));
  state_->opening_bytes = state_->opened_at = state_->packets->stored_bytes();
}

TraceWriter::~TraceWriter() = default;

void TraceWriter::WriteChunk(ThreadId thread, uint64_t time, std::span<const uint32_t> words,
                             const EntryList& entries) {
  const std::string_view word_bytes(reinterpret_cast<const char*>(words.data()),
                                    words.size_bytes());
  state_->packets->WriteChunk({thread, time, entries.bytes(), word_bytes});
  Account(thread, time, words.size(), entries);
}

void TraceWriter::WritePackedChunk(ThreadId thread, uint64_t time, const PackedWords& words,
                                   const EntryList& entries) {
  if (state_->compression == Compression::kNone) {
    words.Unpack(state_->unpacked);
    return WriteChunk(thread, time, state_->unpacked, entries);
  }
  state_->packets->WriteChunk({thread, time, entries.bytes(), {}}, words);
  Account(thread, time, words.size, entries);
}

void TraceWriter::Account(ThreadId thread, uint64_t time, size_t words, const EntryList& entries) {
  if (state_->repeats && thread == ThreadId::kNone) state_->repeats->Keep(time, entries, words);
  ++state_->chunks;
  state_->words += words;
  state_->entries += entries.count();
}

void TraceWriter::WriteCheckpoint(const Checkpoint& checkpoint) {
  state_->packets->WritePacket(EncodeCheckpoint(checkpoint));
}

void TraceWriter::Retire(RecordId entity, uint64_t id) {
  if (state_->repeats) state_->repeats->Retire(entity, id);
}

void TraceWriter::Flush() { state_->packets->Flush(); }

void TraceWriter::EndPart() { WriteAlone(EncodeFooter(std::nullopt)); }

void TraceWriter::StartPart(std::span<const Checkpoint> checkpoints) {
  const std::string_view repeated = state_->repeats->Frames();
  const uint64_t start = state_->packets->stored_bytes();
  ++state_->header.part;
  WriteAlone(EncodeHeader(state_->header, state_->repeats->packets()));
  state_->sink.Write(repeated);
  for (const Checkpoint& checkpoint : checkpoints) WriteCheckpoint(checkpoint);
  state_->packets->Flush();
  state_->opened_at = state_->packets->stored_bytes();
  state_->opening_bytes = state_->opened_at - start + repeated.size();
}

uint64_t TraceWriter::opening_bytes() const { return state_->opening_bytes; }

uint64_t TraceWriter::new_bytes() const {
  return state_->packets->stored_bytes() - state_->opened_at;
}

void TraceWriter::Finish(TraceFooter footer) {
  footer.chunks = state_->chunks;
  footer.words = state_->words;
  footer.entries = state_->entries;
  WriteAlone(EncodeFooter(std::move(footer)));
}

void TraceWriter::WriteAlone(std::string_view body) {
  state_->packets->EndFrame();
  state_->packets->WritePacket(body);
  state_->packets->EndFrame();
}

}  // namespace startrail
