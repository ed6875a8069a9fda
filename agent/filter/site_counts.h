// Adds up each thread's paths and allocations until they are written, as PathCounts and
// AllocationCounts records. It ignores whichever of the two the schema lacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow/flow.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class SiteCounts {
 public:
  // The encoder must outlive it.
  explicit SiteCounts(const RecordEncoder& encoder)
      : encoder_(encoder),
        has_paths_(encoder.Find(RecordId::kPathCounts) != nullptr),
        has_objects_(encoder.Find(RecordId::kAllocationCounts) != nullptr) {}

  // What follows is this thread's.
  void SwitchTo(ThreadId thread);
  void AddPath(Token token, uint64_t runs) {
    if (!has_paths_) return;
    runs_.GrowTo(token + 1);
    if (std::exchange(runs_[token], runs_[token] + runs) == 0) used_.push_back(token);
  }
  void AddPartialPath(Token token, uint32_t skip);
  void AddException(Token token);
  bool has_objects() const { return has_objects_; }
  void AddObjects(MethodId method, uint64_t offset, ClassId class_id, uint64_t size,
                  uint64_t count);

  // Gives back the memory of tokens whose runs have been written.
  void Forget(Token first, uint32_t count) { runs_.Clear(first, first + count); }

  // Those that have something to write.
  std::vector<ThreadId> Threads();
  // Adds the records for all that the current thread has done since the last time.
  void Write(EntryList& entries, size_t position);

 private:
  // By token and skip.
  using ByPath = absl::flat_hash_map<std::pair<Token, uint32_t>, uint64_t>;
  struct ThreadCounts {
    ByPath paths;
    ByPath exceptions;
    // By method, offset, class and size.
    absl::flat_hash_map<std::tuple<MethodId, uint64_t, ClassId, uint64_t>, uint64_t> objects;
  };

  ThreadCounts& Own();
  void PutRunsAside();

  const RecordEncoder& encoder_;
  const bool has_paths_;
  const bool has_objects_;
  ThreadId thread_ = ThreadId::kNone;
  ThreadCounts* own_ = nullptr;
  std::map<ThreadId, ThreadCounts> threads_;
  // The current thread's latest runs, as a hash table would be too slow for each word.
  SparseArray<uint64_t> runs_;
  std::vector<Token> used_;
};

}  // namespace startrail
