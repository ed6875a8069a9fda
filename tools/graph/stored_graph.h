// The first pass over a trace's object graph. It keeps the blocks in a temporary file, so that they
// can be replayed even if they came through a pipe, and notes the last mentions of each object.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/serial_worker.h"
#include "base/temporary_file.h"
#include "proto/graph/graph_codec.h"
#include "tools/analyzer/operation.h"
#include "tools/graph/graph_tables.h"
#include "tools/graph/last_mentions.h"

namespace startrail {

inline constexpr Need kNeedGraph{"ObjectGraph"};

// Fails if the trace has no graph.
absl::Status CheckGraph(const Schema& schema);

struct GraphItem {
  enum Kind : uint8_t {
    kBlock,
    kCollected,  // the blocks so far have all that happened before `time`
    kUnloaded,   // `log` is a class
    kLogEnded,
  };

  Kind kind = kBlock;
  uint64_t log = 0;
  uint64_t time = 0;
  ThreadId thread = ThreadId::kNone;
  // Some kClock words follow, for an operand that is missing. Give them back with Recycle.
  std::vector<GraphWord> words = {};
};
inline constexpr size_t kMostOperands = 2;

class StoredGraph : public Operation {
 public:
  Needs needs() const override;
  void Start(const TraceView& trace) override;
  void Observe(ThreadId thread, const Record& record) override;
  bool AfterChunk(const Chunk& /*chunk*/) override { return wants_more_; }
  void Cancel() { wants_more_ = false; }

  // All that follows is for after the replay, while its TraceView lasts.
  const TraceView& trace() const { return *trace_; }
  const GraphTables& tables() const { return tables_; }
  // Stops when `take` gives false. Another thread unpacks the blocks meanwhile, and applies
  // RemoveUses unless they are wanted.
  absl::Status ForEachItem(bool with_uses, const std::function<bool(GraphItem)>& take);
  void Recycle(std::vector<GraphWord> words);
  LastMentions& mentions() { return mentions_; }

 private:
  struct Log {
    GraphUnpacker unpacker;
    uint64_t blocks = 0;
  };

  Log& LogOf(uint64_t number);
  void TakeBlock(ThreadId thread, const Record& record);
  void Keep(const GraphItem& item, std::string_view packed = {});
  // Takes their words from `spare` while it lasts.
  std::vector<GraphItem> Unpack(std::string_view stored, bool with_uses,
                                std::vector<std::vector<GraphWord>>& spare);
  void Flush();

  const TraceView* trace_ = nullptr;
  bool wants_more_ = false;
  GraphTables tables_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<Log>> logs_;
  std::vector<GraphWord> words_;  // of the block that was unpacked last
  std::vector<std::vector<GraphWord>> spare_words_;
  LastMentions mentions_;
  std::string pending_;
  Spool spool_{std::make_shared<TemporaryFile>(TemporaryFile::Storage::kCompressed)};
  absl::Status status_;
  SerialWorker worker_;  // last, so that it stops first
};

}  // namespace startrail
