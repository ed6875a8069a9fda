// All that a tally keeps about one path. The first cache line is all that a usual word touches.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "proto/flow/flow.h"
#include "tools/analyzer/counting/path_branches.h"
#include "tools/analyzer/counting/site_tally.h"
#include "tools/analyzer/counting/watchers.h"

namespace startrail {

inline bool IsOperand(uint32_t word) { return (word & kOperandBit) != 0; }

// How 64 branches of one method last went on one thread, a bit for each.
struct BranchBits {
  uint64_t taken = 0;
  uint64_t known = 0;  // they have run
};

struct BranchGroup : BranchBits {
  static constexpr uint16_t kBranches = 64;
  static uint64_t BitOf(uint16_t branch) { return uint64_t{1} << branch % kBranches; }

  uint64_t changed = 0;               // outcomes that no slot has counted
  uint64_t varies = 0;                // the branches that have changed on some thread
  std::pair<MethodId, uint16_t> key;  // and which 64
  bool loaded = false;                // with the current thread's history
  Watchers watchers;

  void Vary(uint64_t branches) {
    if ((branches & ~varies) != 0) watchers.Alert(varies |= branches);
  }
};

// The outcomes of a path's branches in one group.
struct BranchStep {
  uint64_t* last = nullptr;  // the group's `taken`
  uint64_t mask = 0;
  uint64_t taken = 0;

  // Gives how many differ from last time.
  uint64_t Apply() const {
    const uint64_t changed = (*last ^ taken) & mask;
    *last ^= changed;
    return std::popcount(changed);
  }
};

struct alignas(64) Slot {
  static constexpr uint32_t kAny = UINT32_MAX;

  // Whether the path can come next, where this is the top frame's last token.
  bool Suits(Token frame) const { return frame - first_frame_token < frame_tokens; }

  // WordCounter counts a run by itself if the word after it has these bits. At first none has.
  uint32_t next_mask = 0;
  uint32_t next_bits = kAny;
  // The top frame's last token must be one of `frame_tokens` from `first_frame_token`.
  Token first_frame_token = 0;
  uint32_t frame_tokens = 0;
  uint32_t runs = 0;  // by WordCounter, each with its entry, exit and operand
  uint32_t branches_changed = 0;
  uint64_t depth_sum = 0;
  uint32_t deepest = 0;
  uint8_t enters = 0;
  uint8_t leaves = 0;
  BranchStep step;

  // The second line is for a change of receiver class, or of what follows an open branch.
  SiteTally::State* site = nullptr;
  uint32_t credited_runs = 0;  // those whose operand or open branch is counted
  Operands operands = Operands::kNone;
  bool armed = false;  // the current thread's history is loaded for it
  bool used = false;   // since the last Take
  bool library = false;
  int32_t first_instruction = -1;
  std::optional<OpenBranch> open;
  bool open_taken = false;  // in the runs that are not yet credited
  BranchGroup* open_group = nullptr;
  MethodId method = MethodId::kNone;
  Token token = 0;
  uint32_t skip = 0;          // instructions at the start that another slot counts
  uint32_t instructions = 0;  // without those
  uint16_t branches = 0;      // these two are in one run, without the open one
  uint16_t branches_taken = 0;

  // The first is `step`. There are more only where a path crosses groups.
  std::vector<std::pair<BranchGroup*, BranchStep>> steps;
  uint64_t decoded_runs = 0;  // since it was armed
  struct Totals {
    uint64_t runs = 0;
    uint64_t entries = 0;
    uint64_t depth_sum = 0;
    uint64_t deepest = 0;
    uint64_t open_branches = 0;
    uint64_t open_branches_taken = 0;
    uint64_t branches_changed = 0;
    uint64_t exceptions = 0;
  } totals;
};

}  // namespace startrail
