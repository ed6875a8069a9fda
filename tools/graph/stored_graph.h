// The first pass over a trace's object graph. It keeps the blocks in a temporary file, so that they
// can be replayed even if they came through a pipe, and notes how late each object is last named.
#pragma once

#include <cstdint>
#include <deque>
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
#include "tools/graph/id_array.h"

namespace startrail {

inline constexpr Need kNeedGraph{"ObjectGraph"};

// Fails if the trace has no graph.
absl::Status CheckGraph(const Schema& schema);

// The graph's time, coarsely. The last epoch has no end.
using Epoch = uint16_t;
inline constexpr int kEpochBits = 18;
constexpr Epoch EpochOf(uint64_t time) {
  return std::min<uint64_t>(time >> kEpochBits, UINT16_MAX);
}

// The time whose low half a clock word has, in a block that was packed at `latest`.
constexpr uint64_t WholeTime(uint32_t low, uint64_t latest) {
  return latest - static_cast<uint32_t>(latest - low);
}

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
  // Stops when `take` gives false. Another thread unpacks the blocks meanwhile.
  absl::Status ForEachItem(const std::function<bool(GraphItem)>& take);
  void Recycle(std::vector<GraphWord> words);
  // No event of a later epoch names the object.
  Epoch LastEpochOf(uint32_t id) const { return last_epochs_.Get(id); }
  void ReleaseMemory() { last_epochs_.Release(); }

 private:
  struct Log {
    GraphUnpacker unpacker;
    uint64_t blocks = 0;
  };

  struct Unpacked {
    std::vector<GraphWord> words;
    Epoch epoch = 0;
  };

  Log& LogOf(uint64_t number);
  void TakeBlock(ThreadId thread, const Record& record);
  void NoteLastEpochs(const Unpacked& block);
  void Keep(const GraphItem& item, std::string_view packed = {});
  // Takes their words from `spare` while it lasts.
  std::vector<GraphItem> Unpack(std::string_view stored,
                                std::vector<std::vector<GraphWord>>& spare);
  void Flush();

  const TraceView* trace_ = nullptr;
  bool wants_more_ = false;
  GraphTables tables_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<Log>> logs_;
  // Of the blocks in `pending_`. The worker takes these, and hands them back for their room.
  std::vector<Unpacked> unpacked_;
  std::deque<std::vector<Unpacked>> being_noted_;
  std::vector<std::vector<GraphWord>> spare_words_;
  IdArray<Epoch> last_epochs_;
  // The objects that were noted lately, each with its epoch. It spares the file most writes.
  std::vector<uint64_t> noted_ = std::vector<uint64_t>(size_t{1} << 14);
  Epoch released_at_ = 0;
  std::string pending_;
  Spool spool_{std::make_shared<TemporaryFile>(TemporaryFile::Storage::kCompressed)};
  absl::Status status_;
  SerialWorker worker_;  // last, so that it stops first
};

}  // namespace startrail
