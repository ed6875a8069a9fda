// Turns chunks into the stored bytes of a trace. One thread at a time may use it.
//
//   StringSink sink;
//   TraceWriter writer(sink, header);
//   EntryList entries;
//   RecordEncoder(header.schema).Add(entries, /*position=*/0, RecordId::kThread, {1, "main", 0});
//   writer.WriteChunk(ThreadId::kNone, /*time=*/0, /*words=*/{}, entries);
//   writer.Finish({});
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/byte_sink.h"
#include "proto/container/trace.h"
#include "proto/flow/word_packer.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class TraceWriter {
 public:
  // The words and entries of one chunk may take this many bytes.
  static constexpr size_t kMaxChunkBytes = size_t{255} << 20;

  // Writes the header. With header.part set, it keeps the entities and tables for later parts.
  TraceWriter(ByteSink& sink, TraceHeader header, Compression compression = Compression::kZstd,
              std::optional<int> zstd_level = std::nullopt);
  ~TraceWriter();

  void WriteChunk(ThreadId thread, uint64_t time, std::span<const uint32_t> words,
                  const EntryList& entries);
  // Packing counts as compression, so a trace without any has the plain words.
  void WritePackedChunk(ThreadId thread, uint64_t time, const PackedWords& words,
                        const EntryList& entries);
  void WriteCheckpoint(const Checkpoint& checkpoint);
  // Nothing will refer to the entity again, so later parts need not repeat it or what refers to it.
  void Retire(RecordId entity, uint64_t id);
  // Hands the sink all that a reader needs to decode what was written so far.
  void Flush();

  // Between these two the sink may move to another file.
  void EndPart();
  void StartPart(std::span<const Checkpoint> checkpoints);
  // Stored bytes in this part: all that StartPart wrote, and the rest.
  uint64_t opening_bytes() const;
  uint64_t new_bytes() const;

  // Fills in the footer's chunks, words and entries.
  void Finish(TraceFooter footer);

 private:
  struct State;

  void Account(ThreadId thread, uint64_t time, size_t words, const EntryList& entries);
  // In a frame of its own, so that damage elsewhere spares it.
  void WriteAlone(std::string_view body);

  std::unique_ptr<State> state_;
};

}  // namespace startrail
