// Where a thread's probes store graph words until they are packed. docs/design/graph.md has the
// layout.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "proto/graph/graph_codec.h"

namespace startrail {

// What the probes of all threads share. As in parts/graph.java.
struct GraphCounters {
  // The JVM numbers the objects that it hashes itself from 1, and stays below this.
  static constexpr uint64_t kFirstId = uint64_t{1} << 26;

  alignas(64) std::atomic<uint64_t> clock = 0;
  alignas(64) std::atomic<uint64_t> next_id = kFirstId;
  std::atomic<uint64_t> logs = 0;
  bool locks_on_stacks = false;     // a locked object's header is on the stack of its owner
  std::atomic<bool> ended = false;  // no more words are kept
};

class GraphStage {
 public:
  // Leaves the pages of the words untouched, as many threads store only a few.
  // Call it on the thread whose probes store here.
  GraphStage(uint64_t log, bool locks_on_stacks);

  // For the probes.
  const void* address() const { return &shared_; }
  uint64_t log() const { return log_; }
  // How many have been taken.
  uint64_t blocks() const { return blocks_; }

  // Whether the log is left to the writer to pack.
  bool is_raw() const { return is_raw_; }

  // The words that are new, which are a block if there are any. They last until Clear.
  std::span<const GraphWord> Take();
  std::string Pack(std::span<const GraphWord> block) { return packer_.Pack(block); }
  // Only for the thread whose probes store here, once all has been taken.
  void Clear();
  // These two also, before Clear. A reader can unpack several logs at once, so a busy thread starts
  // a new one now and then.
  bool IsLogOver() const;
  void StartLog(uint64_t log, bool is_raw);

 private:
  // As in parts/graph.java.
  struct Shared {
    static constexpr uint64_t kNoTime = UINT64_MAX;

    GraphWord* end = nullptr;  // of the words; stored after them
    uint64_t time = kNoTime;   // of the last word
    uint64_t next_id = 0;
    uint64_t end_id = 0;
    uint64_t stack_low = 0;  // both are 0 unless it holds headers
    uint64_t stack_high = 0;
    std::array<GraphWord, 8186> words;
  };

  Shared shared_;
  size_t taken_ = 0;
  uint64_t log_;
  uint64_t words_of_log_ = 0;
  uint64_t blocks_ = 0;
  bool is_raw_ = false;
  GraphPacker packer_;
};

}  // namespace startrail
