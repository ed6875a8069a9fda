// Counts the runs of each path, and multiplies them out into the counts of instructions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow/path_counts.h"
#include "tools/analyzer/counting/event_counter.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

// What is missing from a trace, and the name of the class or method that it is missing for.
using Flaws = std::set<std::pair<std::string, std::string>>;

struct PathSummary : SegmentSummary {
  uint32_t deepest = 0;  // these two are of the stack before each run
  uint64_t depth_sum = 0;
  std::array<uint32_t, 2> instructions{};  // in one run: the application's, and the library's
};

class PathCounter : public EventCounter<PathCounter, PathSummary> {
 public:
  PathCounter(const Program& program, SpaceRule rule) : program_(program), rule_(std::move(rule)) {}

  void Count(const EventBatch& batch);
  // For the thread that the batches so far end with. `enters`: each run is an entry.
  void Count(const PathCount& runs, bool enters);
  // Adds all since the last call, in time that is in step with the paths that ran since then.
  // `threads` gets the instructions of each thread, by its serial number.
  void Take(Profile& profile, std::map<uint32_t, ThreadProfile>& threads, Flaws& flaws);
  // Straight after Take.
  void ForgetTokens() { paths_ = {}; }

 private:
  friend EventCounter;

  struct PathCounters {
    uint64_t runs = 0;
    uint64_t entries = 0;
    uint64_t depth_sum = 0;
    uint32_t deepest = 0;
    uint32_t instructions : 30 = 0;
    uint32_t library : 1 = 0;
    uint32_t described : 1 = 0;
  };

  void Step(const CountEvent& step);
  const void* AddressOf(Token token) { return paths_.data() + token; }
  void Summarize(Steps steps, PathSummary& summary);
  void Run(PathSummary& summary, uint32_t depth);
  void Flush(Steps steps, PathSummary& summary);
  void Other(const CountEvent& event);

  const PathCounters& Describe(Token token);
  PathCounters& AddRuns(Token token, uint64_t runs);
  void EndTurn();
  void MultiplyOut(Token token, uint32_t skip, uint64_t runs, Profile& profile, Flaws& flaws) const;

  const Program& program_;
  const SpaceRule rule_;
  SparseArray<PathCounters> paths_;
  std::vector<Token> used_;  // since the last Take
  absl::flat_hash_map<std::pair<Token, uint32_t>, uint64_t> partial_runs_;
  uint32_t thread_ = 0;
  std::array<uint64_t, 2> instructions_{};  // in the thread's turn, as in a summary
  std::map<uint32_t, ThreadProfile> threads_;
};

}  // namespace startrail
