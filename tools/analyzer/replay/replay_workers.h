// Runs `parallel` shards on other cores. Where a trace's threads take turns, it has their chunks
// replayed side by side. One thread's chunks keep their order. All calls come from one thread.
#pragma once

#include <cstddef>
#include <deque>

#include "base/serial_worker.h"
#include "tools/analyzer/replay/chunk_replayer.h"

namespace startrail {

class ReplayWorkers {
 public:
  // Starts a worker only when it has something to do.
  ReplayWorkers(const TraceView& trace, const Dispatch& dispatch, size_t max_workers)
      : trace_(trace), dispatch_(dispatch), max_workers_(max_workers) {}

  // Copies the chunk for a worker, or gives false if the caller should replay it.
  bool Accept(ThreadReplay& thread, const Chunk& chunk);

  // These throw what a worker threw.
  void Recall(ThreadReplay& thread);  // waits for its chunks
  void Wait();
  // After Wait.
  void ForgetSegments() {
    for (Worker& worker : workers_) worker.replayer.ForgetSegments();
  }

 private:
  struct Worker {
    Worker(const TraceView& trace, const Dispatch& dispatch) : replayer(trace, dispatch, nullptr) {}

    ChunkReplayer replayer;
    SerialWorker thread;
  };

  const TraceView& trace_;
  const Dispatch& dispatch_;
  const size_t max_workers_;
  std::deque<Worker> workers_;
  ThreadId busy_thread_ = ThreadId::kNone;  // it had the latest large chunk
  size_t streak_ = 0;                       // and this many straight before it
};

}  // namespace startrail
