// What the first pass finds out about each object: when it is last used, and how late any word
// still names it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/graph/graph_words.h"
#include "tools/graph/graph_time.h"
#include "tools/graph/id_array.h"

namespace startrail {

struct LastMention {
  Epoch epoch = 0;  // no event of a later one names the object
  Instant use = 0;
};

class LastMentions {
 public:
  // `latest` is the time at which the block was packed.
  void TakeBlock(uint64_t log, uint64_t latest, std::span<const GraphWord> words);
  // The same, with a UseFilter in the same loop. Gives how many words stay.
  size_t TakeAndFilter(uint64_t log, uint64_t latest, std::span<GraphWord> words);
  void EndLog(uint64_t log) { next_instants_.erase(log); }

  LastMention Of(uint32_t id) const {
    const uint64_t entry = entries_.Get(id);
    return {static_cast<Epoch>(entry >> kInstantBits), entry & kAllOfInstant};
  }

  void ReleaseMemory(Epoch now) { entries_.Release(now); }
  absl::Status status() const;

 private:
  static constexpr int kInstantBits = kTimeBits + kBirthBits;
  static constexpr uint64_t kAllOfInstant = (uint64_t{1} << kInstantBits) - 1;

  template <typename Filter>
  Filter Take(uint64_t log, uint64_t latest, std::span<const GraphWord> words, Filter filter);

  IdArray<uint64_t> entries_;
  absl::flat_hash_map<uint64_t, Instant> next_instants_;  // by log
  std::vector<GraphWord> room_;                           // for a UseFilter
  Instant highest_ = 0;
  Epoch latest_ = 0;
};

}  // namespace startrail
