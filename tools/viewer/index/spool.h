// A copy of a trace's events in a nameless temporary file, in blocks that can each be replayed
// alone. A trace itself cannot be entered in the middle, and may have come through a pipe.
#pragma once

#include <cstdint>
#include <future>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "proto/entry_codec.h"
#include "proto/file_descriptor.h"
#include "tools/viewer/index/scanner.h"

namespace startrail::viewer {

class Spool {
 public:
  // The schema must outlive the spool.
  explicit Spool(const Schema& schema);

  // Comes before the scanner plays the chunk.
  void Add(const Chunk& chunk, Scanner& scanner);
  // Says that the scanner was given stacks that do not follow from the chunks.
  void StacksChanged() { threads_in_block_.clear(); }
  void Finish();

  // After a failure, nothing can be replayed.
  const absl::Status& status() const { return status_; }
  // The start of the last block that starts at or before `value`.
  Mark StartFor(Axis axis, uint64_t value) const;
  // Feeds a scanner that stands at the start of a block, until it stops or the trace ends.
  absl::Status Replay(Scanner& scanner) const;

 private:
  struct Block {
    Mark begin{};
    uint64_t offset = 0;
    uint64_t stored_bytes = 0;
    uint64_t raw_bytes = 0;
  };

  void EndBlock();
  void AwaitWrite();
  absl::Status Write(Block& block);
  // False once the scanner has stopped.
  bool ReplayBlock(std::string_view bytes, Scanner& scanner) const;

  const Schema& schema_;
  FileDescriptor file_;
  absl::Status status_;
  std::vector<Block> blocks_;
  Mark begin_{};
  std::string filling_;
  absl::flat_hash_set<ThreadId> threads_in_block_;
  EntryList entries_;
  std::vector<Value> values_;
  // The writing thread's, while there is one.
  std::string writing_;
  std::string compressed_;
  uint64_t file_bytes_ = 0;
  std::future<absl::Status> written_;
};

}  // namespace startrail::viewer
