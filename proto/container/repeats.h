// The entities and tables that each part of a split trace starts with, as finished frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/byte_sink.h"
#include "proto/container/packet_writer.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class Repeats {
 public:
  // The schema must outlive it.
  Repeats(const Schema& schema, uint64_t trace_id, Compression compression,
          std::optional<int> zstd_level);

  // Keeps the entities and tables among these.
  void Keep(uint64_t time, const EntryList& entries, size_t word_count);
  // The entity goes, with all that refers to it, once enough has piled up to pay for a rewrite.
  void Retire(RecordId entity, uint64_t id);

  std::string_view Frames();
  uint64_t packets() const { return store_->packets.packets(); }

 private:
  struct Store {
    Store(uint64_t trace_id, Compression compression, std::optional<int> zstd_level)
        : packets(frames, trace_id, PacketKind::kRepeatedChunks, compression, zstd_level) {}

    StringSink frames;
    PacketWriter packets;
    uint64_t raw_bytes = 0;
  };

  void Add(uint64_t time, std::string_view entries, size_t word_count, bool purging);
  // Whether the record is retired, or refers to one that is. If so, and it is an entity, it is too.
  bool Goes(const Record& record);
  // Whether a later record renames the thread again. Its first names stay, as scopes go by those.
  bool IsPassingName(const Record& record);
  void Purge();

  const Schema& schema_;
  const uint64_t trace_id_;
  const Compression compression_;
  const std::optional<int> zstd_level_;
  EntryDecoder decoder_;
  EntryList kept_;
  std::unique_ptr<Store> store_;
  absl::flat_hash_set<std::pair<uint32_t, uint64_t>> retired_;  // by record type and id
  struct Names {
    uint64_t kept = 0;
    uint64_t before_purge = 0;  // that the purge has yet to come to
  };
  absl::flat_hash_map<uint64_t, Names> names_;  // by thread
  bool has_passing_names_ = false;
  uint64_t raw_bytes_at_purge_ = 0;
};

}  // namespace startrail
