// A copy of a trace's events in a nameless temporary file, in blocks that can each be replayed
// with only their books of phrases. A trace itself cannot be entered in the middle, and may have
// come through a pipe.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "base/file_descriptor.h"
#include "proto/records/entry_codec.h"
#include "tools/viewer/index/scanner.h"

struct ZSTD_CCtx_s;

namespace startrail::viewer {

class Spool {
 public:
  // The schema must outlive the spool.
  explicit Spool(const Schema& schema);

  // Comes before the scanner plays the chunk, and gives the book with its phrases.
  const PhraseBook& Add(PackedChunk chunk, Scanner& scanner);
  // Says that the scanner was given stacks that do not follow from the chunks.
  void StacksChanged() { threads_in_block_.clear(); }
  void Finish(const Scanner& scanner);

  // After a failure, nothing can be replayed.
  const absl::Status& status() const { return status_; }
  // The start of the last block that starts at or before `value`.
  Mark StartFor(Axis axis, uint64_t value) const;
  // Feeds a scanner that stands at the start of a block, until it stops or the trace ends.
  absl::Status Replay(Scanner& scanner);

 private:
  struct Extent {
    uint64_t offset = 0;
    uint64_t stored_bytes = 0;
    uint64_t raw_bytes = 0;
  };
  struct Block {
    Mark begin{};
    Extent extent;
  };

  void StartBlock(const Scanner& scanner);
  void EndBlock();
  void EndBook();
  Extent Write(std::span<const std::byte> bytes);
  absl::Status Read(const Extent& extent, void* raw);
  absl::Status OpenBook(uint64_t number);

  const Schema& schema_;
  FileDescriptor file_;
  absl::Status status_;
  std::vector<Block> blocks_;
  std::map<uint64_t, Extent> books_;
  // Each block starts with the last targets of as many of these sites as have changed before it.
  std::vector<SiteTarget> first_targets_;
  PhraseBook book_;  // the one that is being filled, and later the one that was read last
  Mark begin_{};
  std::string filling_;
  absl::flat_hash_set<ThreadId> threads_in_block_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::string stored_;
  uint64_t file_bytes_ = 0;
};

}  // namespace startrail::viewer
