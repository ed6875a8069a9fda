// Counts each method's conditional branches: how many ran, were taken, and went another way than
// the last time on their thread.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow/path_counts.h"
#include "tools/analyzer/counting/event_counter.h"
#include "tools/analyzer/counting/path_branches.h"
#include "tools/analyzer/counting/thread_values.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

// How a path joins the ones before and after it on its thread.
struct PathEnds {
  uint32_t first_group = 0;  // of its method
  int32_t first_instruction = -1;
  OpenBranch open;
  bool is_open = false;
  bool has_instructions = false;
};

struct alignas(64) BranchSummary : StampedSummary {
  PathEnds first;  // these two are of its paths that have instructions
  PathEnds last;
};

// For up to 32 branches of one method, with a bit for each.
struct GroupEffect {
  uint32_t group = 0;
  uint32_t mask = 0;
  uint32_t first = 0;  // each one's first and last outcome in the segment
  uint32_t last = 0;
};

class BranchCounter : public EventCounter<BranchCounter, BranchSummary, GroupEffect> {
 public:
  explicit BranchCounter(const Program& program) : program_(program), reader_(program) {}

  void Count(const EventBatch& batch);
  // Counts no change of direction, as these runs have no order.
  void Count(const PathCount& runs);
  // Adds all since the last call.
  void Take(Profile& profile);
  // Straight after Take. It also forgets what it knows of any token.
  void Forget(const absl::flat_hash_set<MethodId>& methods);

 private:
  friend EventCounter;

  static constexpr uint32_t kGroupSize = 32;

  struct Outcomes {
    uint32_t group = 0;  // 0 until the path has been read
    uint32_t mask = 0;
    uint32_t taken = 0;
    uint32_t next = 0;  // in `more_outcomes_`, where a path crosses groups
  };
  struct PathEntry {
    Outcomes outcomes;
    PathEnds ends;
  };
  struct LastTime {
    bool operator==(const LastTime&) const = default;

    uint32_t taken = 0;
    uint32_t known = 0;  // they have run
  };
  struct Group {
    ThreadValues<LastTime>::Cell last;
    uint32_t varied = 0;  // they have changed on some thread
    uint64_t changed = 0;
  };
  // The rest of a group, which a segment's run does not need.
  struct Totals {
    MethodId method = MethodId::kNone;
    uint64_t branches = 0;
    uint64_t taken = 0;
    bool used = false;  // since the last Take
  };

  void Step(const CountEvent& step);
  const void* AddressOf(Token token) { return paths_.data() + token; }
  void Summarize(Steps steps, BranchSummary& summary);
  void Run(BranchSummary& summary, uint32_t depth);
  void Flush(Steps steps, const BranchSummary& summary);
  void Other(const CountEvent& event);

  const PathEntry& EntryOf(Token token) {
    return paths_[token].outcomes.group != 0 ? paths_[token] : paths_[token] = Read(token, 0);
  }
  const PathEntry& PartialEntryOf(Token token, uint32_t skip);
  PathEntry Read(Token token, uint32_t skip);
  uint32_t AddGroups(MethodId method, size_t count);
  // Calls `add` with the outcome of the branch that ends one path, if the next path shows it.
  template <typename Function>
  static void Close(const PathEnds& before, const PathEnds& next, Function add);
  // Does that, and then calls it with the path's own outcomes. The path becomes the one `before`.
  template <typename Function>
  void Follow(const PathEntry& path, PathEnds& before, Function add);
  void Add(const Outcomes& outcomes);
  void AddToTotals(const Outcomes& outcomes, uint64_t runs);
  // The branches of `mask` run, at first with the outcomes `first` and at last with `last`.
  void Update(uint32_t number, uint32_t mask, uint32_t first, uint32_t last);

  const Program& program_;
  BranchReader reader_;
  SparseArray<PathEntry> paths_;
  absl::flat_hash_map<std::pair<Token, uint32_t>, PathEntry> partial_paths_;
  std::vector<Outcomes> more_outcomes_ = std::vector<Outcomes>(1);
  std::vector<Group> groups_ = std::vector<Group>(1);
  std::vector<Totals> totals_ = std::vector<Totals>(1);
  // By method and number of groups, as a damaged trace may bring the code late.
  absl::flat_hash_map<std::pair<MethodId, size_t>, uint32_t> first_groups_;
  absl::flat_hash_map<size_t, std::vector<uint32_t>> free_groups_;  // first ones, by how many
  std::vector<uint32_t> used_;
  ThreadValues<LastTime> last_;
  PathEnds latest_;                                         // of the running thread's latest path
  absl::flat_hash_map<uint32_t, PathEnds> open_elsewhere_;  // the same, by thread
};

}  // namespace startrail
