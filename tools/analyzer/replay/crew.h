// The players on other cores. Where a trace's threads take turns, it has their chunks played side
// by side. One thread's chunks are always played in their order. All calls come from one thread.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tools/analyzer/replay/player.h"

namespace startrail {

class Crew {
 public:
  // Starts a worker only when it has something to do.
  Crew(const TraceView& trace, const Dispatch& dispatch, size_t max_workers);
  ~Crew();

  // Copies the chunk for a worker, or gives false if `own`, the caller's player, should play it.
  bool Accept(ThreadReplay& thread, const Chunk& chunk, const Player& own);

  // These throw what a worker threw.
  void Recall(ThreadReplay& thread);  // waits for its chunks
  void Wait();
  // Adds what the workers have counted. Comes after Wait.
  void Take(Profile& profile, Flaws& flaws);

 private:
  class Worker;

  const TraceView& trace_;
  const Dispatch& dispatch_;
  const size_t max_workers_;
  std::vector<std::unique_ptr<Worker>> workers_;
  ThreadId busy_thread_ = ThreadId::kNone;  // it had the latest large chunk
  size_t streak_ = 0;                       // and this many straight before it
};

}  // namespace startrail
