// The one queue between all threads and the writer. Its order is the order of the trace.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agent/buffers/counter_tables.h"
#include "agent/buffers/memory_meter.h"
#include "base/resource_limits.h"
#include "proto/flow/chunk.h"
#include "proto/flow/word_packer.h"
#include "proto/graph/graph_words.h"
#include "proto/records/entry_codec.h"
#include "proto/records/ids.h"

namespace startrail {

// How many calls have been made of the methods of each edge of the spec's window.
struct WatchedCalls {
  uint64_t start = 0;
  uint64_t stop = 0;
};

// The fields of an ObjectGraph record, before its words are packed.
struct RawGraphBlock {
  uint64_t log = 0;
  uint64_t number = 0;
  uint64_t clock = 0;
  std::vector<GraphWord> words;
};

struct Job {
  enum class Kind : uint8_t {
    kChunk,
    kGlobal,
    kGraph,
    kTick,
    kCountingTick,
    kPause,   // no words come until kResume
    kResume,  // with the stacks of all threads, and the watched calls so far
    kStack,   // of one thread, ahead of its first word since then
    kEdge,    // of the window, which no word shows: a throw, or a command
    kFlush,
    kFinish,
  };

  Kind kind = Kind::kChunk;
  ThreadId thread = ThreadId::kNone;
  uint64_t time = 0;
  PackedWords words = {};
  EntryList entries = {};
  std::unique_ptr<RawGraphBlock> graph = nullptr;
  std::vector<CounterGain> counters = {};
  std::vector<Checkpoint> stacks = {};
  WatchedCalls calls = {};
  uint8_t edges = 0;  // an EdgeSet
  // A flush keeps it. It is broken if the job is thrown away.
  std::unique_ptr<std::promise<void>> flushed = nullptr;
};

// Pushing never waits, so it may be done under a lock. It returns a place to pass to WaitForRoom
// afterwards, which bounds the queue at its capacity plus one job for each thread.
class JobQueue {
 public:
  explicit JobQueue(MemoryMeter& meter) : meter_(meter) {}

  // One thread's graph fills the usual queue in less time than the writer may wait for a core.
  void MakeRoomForGraph() {
    capacity_ = (uint64_t{16} << 20) / ResourceLimits::Own().buffer_divisor();
  }

  uint64_t Push(Job job);
  // Has `add` append global records, to the last job if that holds a few of them.
  uint64_t PushGlobal(uint64_t time, absl::FunctionRef<void(EntryList&)> add);
  void WaitForRoom(uint64_t place);
  // Whether the writer keeps up with ease.
  bool IsShort();

  // For the writer. Nothing if patience runs out. Little work does not end the wait early.
  std::optional<Job> Pop(std::chrono::nanoseconds patience);
  void Complete(const Job& job);
  // From now on jobs are thrown away, and nobody waits.
  void Close();
  bool closed() const { return closed_.load(std::memory_order_relaxed); }

 private:
  uint64_t Advance(uint64_t cost, bool urgent);

  MemoryMeter& meter_;
  std::atomic<uint64_t> capacity_ = uint64_t{2} << 20;  // in bytes
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Job> jobs_;
  // Places are running totals of the jobs' sizes.
  uint64_t pushed_ = 0;
  std::atomic<uint64_t> completed_ = 0;
  // By the value of completed_ that each waits for, so that only those are woken that can go on.
  std::multimap<uint64_t, std::condition_variable*> waiters_;
  std::atomic<bool> closed_ = false;
};

}  // namespace startrail
