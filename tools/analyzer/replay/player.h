// Plays chunks: feeds a thread's words to its decoder, its shards and a tally. Each core that
// replays has a player, and a traced thread can pass from one to another between chunks.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tools/analyzer/counting/tally.h"
#include "tools/analyzer/counting/word_counter.h"
#include "tools/analyzer/model/problems.h"
#include "tools/analyzer/replay/dispatch.h"

namespace startrail {

// Where one traced thread stands.
struct ThreadReplay {
  // Opens its shards.
  ThreadReplay(ThreadId id, const FlowTables& tables, const Dispatch& dispatch);

  // From a checkpoint, or from nothing (null) after a gap.
  void Restart(const FlowDecoder::State* state);
  void Close();

  FlowDecoder decoder;
  ThreadHistory history;
  Problems problems;
  std::vector<std::unique_ptr<Shard>> shards;  // by operation; some are null
  std::vector<Shard*> flow_shards, on_enter, on_exit, on_path, on_operand, on_throw;
  bool ordered = false;  // some shard must be called in the order of the trace
  bool ended = false;

  // The crew's: who has its latest chunk, and that chunk's number there.
  size_t worker = 0;
  uint64_t last_job = 0;
};

// Hears from the player that keeps to the order of the trace.
class Conductor {
 public:
  virtual ~Conductor() = default;

  // Comes before the shards get the record.
  virtual void OnRecord(ThreadReplay& thread, const Record& record) = 0;
  virtual void OnTrigger() = 0;
};

class Player {
 public:
  // Without a conductor, it must get no chunk with an `ordered` record.
  Player(const TraceView& trace, const Dispatch& dispatch, Conductor* conductor);

  void Play(ThreadReplay& thread, const Chunk& chunk);

  // Until it releases the thread that it follows, no other player may have that thread.
  bool Follows(const ThreadReplay& thread) const {
    return tally_ && tally_->Follows(thread.history);
  }
  void Release();
  // Adds what it has counted since the last call.
  void Take(Profile& profile, Flaws& flaws);

 private:
  void PlayWords(ThreadReplay& thread, std::span<const uint32_t> words);
  void CountWords(ThreadReplay& thread, std::span<const uint32_t> words);
  void PlayRecord(ThreadReplay& thread, const Record& record);

  const Program& program_;
  const Dispatch& dispatch_;
  Conductor* conductor_;
  std::optional<Tally> tally_;
  std::optional<WordCounter> counter_;
};

}  // namespace startrail
