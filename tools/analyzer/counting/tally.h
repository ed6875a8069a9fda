// Counts paths, and multiplies them out into a Profile. It follows one traced thread at a time,
// and hears of its words from FlowDecoder or, faster, from WordCounter.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "base/sparse_array.h"
#include "tools/analyzer/counting/path_branches.h"
#include "tools/analyzer/counting/record_tally.h"
#include "tools/analyzer/counting/site_tally.h"
#include "tools/analyzer/counting/slot.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

// What "last time" means on one thread. With it, any tally can go on where another stopped.
struct ThreadHistory {
  ThreadId id = ThreadId::kNone;
  absl::flat_hash_map<std::pair<MethodId, uint16_t>, BranchBits> branches = {};
  ReceiverHistory receivers = {};
  Token open_branch = 0;   // the latest path, if it ends with one
  bool unwinding = false;  // an exception has just ended a frame
};

// What is missing from a trace, and the name of the class or method that it is missing for.
using Flaws = std::set<std::pair<std::string, std::string>>;

class Tally {
 public:
  Tally(const Schema& schema, const Program& program, SpaceRule rule = {});

  // Comes before a thread's words. Its history is out of date until Release or the next Follow.
  void Follow(ThreadHistory& thread);
  void Release();
  bool Follows(const ThreadHistory& thread) const { return thread_ == &thread; }

  // As for a visitor of FlowDecoder. `depth` is that of the stack with the new frame.
  void Enter(const Path& path, size_t depth);
  void Run(Token token, uint32_t skip);
  void Operand(Token token, ClassId class_id, uint32_t length);
  void Throw(Token token, bool caught);
  void Exit() { ++exits_; }

  // `top` is the method on top of the thread's stack.
  void Count(const Record& record, MethodId top) { records_.Count(record, top); }

  // Adds everything since the last call. Takes time in step with the paths that ran since then.
  void Take(Profile& profile, Flaws& flaws);

 private:
  friend class SegmentMemo;
  friend class WordCounter;

  // Null unless the word is a kPath with a known token.
  Slot* FindSlot(uint32_t word) {
    if (word < by_token_.size() && by_token_[word] != nullptr) return by_token_[word];
    return program_.tables().Find(word) == nullptr ? nullptr : &AddWholePath(word);
  }
  Slot::Totals& TotalsOf(Slot& slot) {
    if (!std::exchange(slot.used, true)) used_.push_back(&slot);
    return slot.totals;
  }
  // Whether a slot's open branch is taken, if the word after it shows that in the usual way.
  std::optional<bool> OpenOutcome(const Slot& slot, uint32_t next);

  Slot& SlotOf(Token token) {
    return token < by_token_.size() && by_token_[token] != nullptr ? *by_token_[token]
                                                                   : AddWholePath(token);
  }
  Slot& Armed(Slot& slot) {
    if (!slot.armed) Arm(slot);
    return slot;
  }
  // Counts the operands, or the open branches, of the runs that WordCounter has counted.
  static void Credit(Slot& slot) {
    const uint32_t runs = slot.runs - std::exchange(slot.credited_runs, slot.runs);
    if (slot.site != nullptr && slot.site->expecting == &slot) {
      slot.site->run.count += runs;
    } else if (slot.open) {
      slot.totals.open_branches += runs;
      slot.totals.open_branches_taken += slot.open_taken ? runs : 0;
    }
  }
  // Makes WordCounter ask before it counts another run.
  static void ExpectNothing(Slot& slot) {
    Credit(slot);
    if (slot.site != nullptr && slot.site->expecting == &slot) slot.site->expecting = nullptr;
    slot.next_mask = 0;
    slot.next_bits = Slot::kAny;
  }
  // Makes the class the site's latest, and leaves no slot that expects the one before.
  void See(SiteTally::State& site, ClassOperand type) {
    if (site.expecting != nullptr) ExpectNothing(*site.expecting);
    sites_.See(site, type);
  }
  // Lets WordCounter count the slot's runs for as long as its site sees this class.
  void Expect(Slot& slot, ClassOperand type);
  // Comes before a summary changes the latest class of varying sites.
  void ExpectNothingThatVaries();

  Slot& AddWholePath(Token token);
  Slot& AddSlot(Token token, uint32_t skip);
  BranchGroup& GroupOf(MethodId method, uint16_t branch);
  void Arm(Slot& slot);
  // For branches that are about to have these outcomes.
  void Load(BranchGroup& group, uint64_t mask, uint64_t taken);
  static void SetOpenBranch(Slot& slot, bool taken);
  void CloseOpenBranch(const Slot& next);
  void MultiplyOut(const Slot& slot, MethodProfile& method, Flaws& flaws) const;

  const Program& program_;
  const SpaceRule rule_;
  RecordTally records_;
  SiteTally sites_;
  BranchReader branch_reader_;

  std::deque<Slot> slots_;
  SparseArray<Slot*> by_token_;
  absl::flat_hash_map<std::pair<Token, uint32_t>, Slot*> by_token_and_skip_;
  absl::node_hash_map<std::pair<MethodId, uint16_t>, BranchGroup> groups_;

  ThreadHistory* thread_ = nullptr;
  uint64_t epoch_ = 1;  // one more at each Release
  ThreadProfile own_;   // since then, and in no armed slot
  std::vector<Slot*> armed_;
  std::vector<BranchGroup*> loaded_groups_;
  std::vector<SiteTally::State*> expected_varying_;
  uint64_t counted_words_ = 0;  // by WordCounter, since the slots were armed

  std::vector<Slot*> used_;
  std::map<ThreadId, ThreadProfile> threads_;
  std::map<MethodId, uint64_t> branches_changed_;  // from the groups
  uint64_t exits_ = 0;
};

}  // namespace startrail
