// The first pass over a graph's blocks. It notes the last mentions of each object, and keeps the
// blocks in a temporary file, so that they can be replayed even if they came through a pipe. Logs
// do not depend on each other, so two threads share them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/serial_worker.h"
#include "base/temporary_file.h"
#include "proto/graph/graph_codec.h"
#include "tools/graph/graph_item.h"
#include "tools/graph/last_mentions.h"

namespace startrail {

class GraphFirstPass {
 public:
  // The file then has only what a UseFilter leaves. Call it before any block.
  void DropUses() { drops_uses_ = true; }
  // An empty block ends its log.
  void AddBlock(GraphItem item, uint64_t number, std::string_view packed);
  void Add(GraphItem item);
  // Fails if a temporary file does.
  absl::Status Finish();

  // All that follows is for after Finish. The file ends where the graph is damaged.
  const absl::Status& damage() const { return damage_; }
  const Spool& spool() const { return spool_; }
  LastMention MentionOf(uint32_t id) const {
    const LastMention one = lanes_[0].mentions.Of(id);
    const LastMention other = lanes_[1].mentions.Of(id);
    return {std::max(one.epoch, other.epoch), std::max(one.use, other.use)};
  }
  void ReleaseMemory(Epoch now);

 private:
  struct Pending {
    GraphItem item;
    uint8_t lane = 0;
    std::string packed = {};
    bool is_damaged = false;
  };
  struct Log {
    uint8_t lane = 0;
    uint64_t blocks = 0;
  };
  struct Lane {
    void Take(Pending& pending, bool drops_uses);

    absl::flat_hash_map<uint64_t, std::unique_ptr<GraphUnpacker>> unpackers;  // by log
    std::unique_ptr<GraphPacker> packer;
    std::vector<GraphWord> words;
    LastMentions mentions;
    SerialWorker worker;  // last, so that it stops first
  };

  void Queue(Pending pending);
  void StartBatch();
  void StoreBatches(size_t left);

  bool drops_uses_ = false;
  absl::flat_hash_map<uint64_t, Log> logs_;
  uint8_t busy_lane_ = 0;
  bool has_gap_ = false;
  absl::Status damage_;
  std::vector<Pending> batch_;
  size_t batch_bytes_ = 0;
  std::deque<std::vector<Pending>> started_;
  Spool spool_{std::make_shared<TemporaryFile>(TemporaryFile::Storage::kLightlyCompressed)};
  std::array<Lane, 2> lanes_;
};

}  // namespace startrail
