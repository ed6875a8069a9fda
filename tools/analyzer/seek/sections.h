// Cuts a trace into sections while it is first read, and reads any of them again.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/seek/seek_index.pb.h"

namespace startrail {

// A step is a flow word or a record. A section has at least `least_steps`, and at least the steps
// before it divided by `divisor`. So their number grows only slowly with a long trace.
struct SectionSize {
  uint64_t least_steps = uint64_t{1} << 21;
  uint64_t divisor = 2048;
  // An era ends once so many bytes of class files are retired. Each stores all the tables again.
  uint64_t retired_bytes = uint64_t{8} << 20;
};

class SectionCutter {
 public:
  // Adds sections to the index. The reader must be at its start.
  SectionCutter(const TraceReader& reader, SectionSize size, SeekIndex& index)
      : reader_(reader), size_(size), index_(index) {
    StartSection();
  }

  Section& section() { return *index_.mutable_sections()->rbegin(); }
  // Gives a thread's state before it runs. Only the first in each section is kept.
  void KeepState(ThreadId thread, const FlowDecoder::State& state);
  // Comes after each chunk. True if a new section starts here.
  bool EndChunk(const Chunk& chunk);
  // May come after that. Ends the era and its section, and stores the program's tables.
  void EndEra(const Program& program);

 private:
  void StartSection();

  const TraceReader& reader_;
  const SectionSize size_;
  SeekIndex& index_;
  absl::flat_hash_set<ThreadId> threads_;  // of the section
  uint64_t steps_ = 0;
  uint64_t first_step_ = 0;  // of the section
  uint64_t checkpoint_bytes_ = 0;
};

// The number of the era that has the section. The last is not in the index's list.
int EraOf(const SeekIndex& index, int section);

// Hands the checkpoints of section `first` to `restore` and its items to `take`, and goes on with
// the next sections. Stops before `end`, or when `take` gives false.
absl::Status ReadSections(const TraceReader& trace, const SeekIndex& index, int first, int end,
                          const std::function<void(const Checkpoint&)>& restore,
                          const std::function<bool(const TraceItem&)>& take);

}  // namespace startrail
