// What one native thread records: flow words, and records placed between them.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "agent/buffers/counter_tables.h"
#include "agent/buffers/graph_stage.h"
#include "agent/buffers/staged_records.h"
#include "proto/flow/word_packer.h"
#include "proto/flow_decoder.h"
#include "proto/records/catalogue.h"
#include "proto/records/entry_codec.h"
#include "proto/records/ids.h"
#include "proto/records/value.h"

namespace startrail {

class Intake;

// Only its own thread calls these. Probes store words straight into the log's buffer and tell it
// nothing: buffers start zeroed and no word is zero, so the first zero marks the end.
class ThreadLog {
 public:
  // A probe may store up to kMaxProbeWords words at `cursor` whenever cursor < limit. In a ring,
  // it may go on to the end. Both are null if a ring is required, and none was left.
  struct Window {
    uint32_t* cursor;
    uint32_t* limit;
    int64_t counters;  // in bytes from their origin; 0 without a table of its own
  };
  static constexpr int kMaxProbeWords = 4;
  // The last word of a log, which has been queued.
  struct QueuedWord {
    uint32_t word = 0;
    pid_t owner = 0;  // the kernel's id of the log's thread
  };

  // Appends the words, and empties the buffer if it is full. Only EndLap also ends a window.
  Window Append(std::span<const uint32_t> words);
  // Whether that is the last slot of the log's ring.
  bool IsGuardSlot(uintptr_t address) const;
  // Takes the word for that slot, and empties the ring.
  void EndLap(uint32_t word) { EmptyBuffer({&word, 1}); }
  // Places a word after those stored so far, without touching the window.
  void Inject(uint32_t word);
  // Places a record there. `values` has every field of the catalogue entry, in its order.
  void Emit(RecordId id, std::initializer_list<Value> values);
  // Empties the place where probes may store values and locks, and gives its address.
  const void* EmptyStage();
  // The same for the words of the object graph.
  const void* EmptyGraphStage();
  // The last word that a probe or Append stored, other than an operand; 0 if there is none.
  uint32_t LastToken();
  // The word that ends a log which holds it back; 0 if a record does, or it has been queued.
  uint32_t HeldWord();
  // Gives whether there was one.
  bool ReplaceHeldWord(uint32_t word);
  void StopHolding() { holds_ = false; }

  // What follows goes on from this stack, whatever came before.
  void Restart(std::vector<Frame> stack);
  // What follows belongs to another thread, as when a virtual thread mounts on this one.
  void SwitchTo(ThreadId thread);

 private:
  friend class Recorder;
  using Clock = std::chrono::steady_clock;

  ThreadLog(Intake& intake, ThreadId thread);

  // Queues what the log holds, and returns its place in the queue. Any thread may call it.
  uint64_t Collect();
  // If the log is that thread's, it holds its last word back from now on. Gives that word if it is
  // too late for it.
  std::optional<QueuedWord> Hold(ThreadId thread);
  uint64_t CollectCounters();
  uint64_t Close();

  // How many words the buffer holds. Only for the owner, which sees all of its own stores.
  size_t Frontier();
  // The same as far as another thread sees. The mutex must be held.
  size_t VisibleEnd() const;
  // The last word up to `end` that is not queued, unless a record follows it. Likewise.
  uint32_t FinalWord(size_t end) const;
  bool HasEntryAt(size_t end) const {
    return !entries_.empty() && entries_.last_position() >= end - handed_over_;
  }
  void TakeRing();
  void TakeCounters();
  void EmptyBuffer(std::span<const uint32_t> next = {});
  size_t NextBufferWords();
  // Makes entries of those that come no later than the word at `end`. The mutex must be held.
  void TakeStagedRecords(size_t end);
  // The same for the graph's words, which have no place among the others.
  void TakeGraphWords(size_t position);
  void EndGraphLog(size_t position);
  void AddGraphBlock(size_t position, uint64_t number, std::span<const GraphWord> words);
  template <typename Add>
  void AddEntry(Add add);
  // Queues the entries, and the words up to `end`. The mutex must be held.
  uint64_t HandOver(size_t end) { return Queue(Pack(end)); }
  PackedWords Pack(size_t end);
  uint64_t Queue(PackedWords words);

  Intake& intake_;
  const pid_t owner_;
  size_t frontier_ = 0;      // as last seen
  uint32_t last_token_ = 0;  // when the buffer was last emptied
  Clock::time_point buffer_time_;
  size_t budget_words_ = 0;
  std::atomic<bool> holds_ = false;

  // Only the owner changes the buffer and the thread. Nobody waits for the writer while holding it.
  std::mutex mutex_;
  ThreadId thread_;
  // All of `own_`, or else a ring up to its guard slot, after the words kept from its last lap.
  std::span<uint32_t> buffer_;
  std::vector<uint32_t> own_;
  uint32_t* ring_ = nullptr;
  uint64_t* counters_ = nullptr;
  ThreadId counted_thread_ = ThreadId::kNone;  // never a virtual one
  size_t handed_over_ = 0;                     // words
  uint32_t last_queued_ = 0;                   // word, unless a record came after it
  EntryList entries_;
  std::unique_ptr<StagedRecords> staged_;
  std::unique_ptr<GraphStage> graph_;
  std::atomic<uint64_t> graph_place_ = 0;  // of its last raw block in the queue
};

}  // namespace startrail
