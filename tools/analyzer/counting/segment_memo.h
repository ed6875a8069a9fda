// A trace names the stretches of flow that repeat. This works out once what such a segment does to
// the stack, the branches and the call sites, and multiplies out all else by the times that it ran.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/container/trace.h"
#include "tools/analyzer/counting/tally.h"

namespace startrail {

class SegmentMemo {
 public:
  // It leaves out operands at the segment's start, and a last token that depends on what follows.
  struct alignas(64) Summary {
    // The tally's, when its sites and branches were last loaded. kStale if it lacks some updates.
    uint64_t epoch = Watchers::kStale;
    uint64_t depth_sum = 0;  // these two are of the stack before each run
    uint32_t deepest = 0;
    uint32_t runs = 0;
    uint32_t first_branch = 0;  // these two are of its updates
    uint32_t first_call = 0;
    uint32_t first_frame = 0;
    uint32_t app_instructions = 0;
    uint32_t lib_instructions = 0;
    uint32_t details = 0;
    uint16_t branches = 0;
    uint8_t calls = 0;
    uint8_t frames_read = 0;  // from the top down
    uint8_t frames_written = 0;
    int8_t lowest_written = 0;  // these two are levels, where the top frame was 0
    int8_t last_level = 0;
    uint8_t begin = 0;  // these two are indexes of its words
    uint8_t end = 0;
    uint8_t length = 0;
    uint8_t sightings = 0;
    bool ready = false;
    uint32_t first_word = 0;
  };

  // Forgets everything each time that it has seen `capacity` distinct segments.
  SegmentMemo(Tally& tally, size_t capacity) : tally_(tally), capacity_(capacity) {}

  // Comes before the chunk's segments.
  void StartChunk(const Chunk& chunk);
  // Null until the segment has been seen often enough, and if it has an unusual word.
  Summary* Find(FlowSegment segment, const uint32_t* words) {
    Summary* const known = by_number_[segment.number];
    return known != nullptr && known->ready ? known : Sight(segment, words);
  }
  // For a segment that comes soon, and for one that comes after that.
  void PrefetchNear(FlowSegment segment) const {
    const Summary* summary = by_number_[segment.number];
    if (summary == nullptr) return;
    PrefetchLines(branch_updates_.data() + summary->first_branch);
    PrefetchLines(call_updates_.data() + summary->first_call);
    __builtin_prefetch(frames_.data() + summary->first_frame);
  }
  void PrefetchFar(FlowSegment segment) const { __builtin_prefetch(by_number_[segment.number]); }

  // Counts the summary's words, unless they do not suit the stack. `frames` is WordCounter's.
  bool Run(Summary& summary, Token* frames, size_t& depth);
  // Hands the tally the runs counted so far.
  void Flush();

 private:
  // They may lie past the end of an array, where no pointer may.
  static void PrefetchLines(const void* start) {
    for (const uintptr_t offset : {0, 64, 128}) {
      // NOLINTNEXTLINE(*-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(start) + offset));
    }
  }

  struct BranchEffect {
    BranchGroup* group = nullptr;
    uint64_t mask = 0;
    uint64_t first = 0;  // each branch's first and last outcome in the segment
    uint64_t last = 0;
  };
  struct CallEffect {
    SiteTally::State* site = nullptr;
    ClassOperand first = 0;
    ClassOperand last = 0;
  };
  struct Effects;
  // Where a summary's effects are. A run needs only the updates: those that can change something.
  struct Details {
    uint32_t first_branch = 0;
    uint32_t branches = 0;
    uint32_t first_call = 0;
    uint32_t calls = 0;
  };
  struct BranchUpdate {
    BranchGroup* group = nullptr;
    uint16_t shift = 0;  // of the three below
    uint16_t mask = 0;
    uint16_t first = 0;
    uint16_t last = 0;
  };
  struct CallUpdate : CallEffect {
    // The site's class before the segment is mostly what it was the last time.
    ClassOperand before = 0;
    uint32_t since_run = 0;
  };

  Summary* Sight(FlowSegment segment, const uint32_t* words);
  void Summarize(Summary& summary);
  // Works out the effects, and gives the tally all that does not depend on what came before, once
  // for each of the summary's runs. False at an unusual word.
  bool Walk(const Summary& summary, Effects& effects);
  void AddBranches(Slot& slot, BranchGroup& group, uint64_t mask, uint64_t taken, uint64_t runs,
                   Effects& effects);
  void AddCall(SiteTally::State& site, ClassOperand type, uint64_t runs, Effects& effects);
  void Load(Summary& summary);
  void MakeUpdates(Summary& summary);
  // Counts the changes of class in the runs up to this one.
  void Settle(CallUpdate& update, uint32_t run);
  void Clear();

  std::span<const BranchEffect> BranchesOf(const Summary& summary) const {
    const Details& details = details_[summary.details];
    return std::span(branches_).subspan(details.first_branch, details.branches);
  }
  std::span<const CallEffect> CallsOf(const Summary& summary) const {
    const Details& details = details_[summary.details];
    return std::span(calls_).subspan(details.first_call, details.calls);
  }
  std::span<CallUpdate> CallUpdatesOf(const Summary& summary) {
    return {call_updates_.data() + summary.first_call, summary.calls};
  }

  Tally& tally_;
  const size_t capacity_;
  uint64_t dictionary_ = 0;
  uint64_t unflushed_segments_ = 0;
  std::vector<Summary*> by_number_;
  absl::flat_hash_map<uint64_t, Summary*> by_checksum_;
  std::deque<Summary> summaries_;
  std::vector<Summary*> unflushed_;
  std::vector<uint32_t> words_;
  std::vector<BranchEffect> branches_;
  std::vector<CallEffect> calls_;
  std::vector<Details> details_;
  std::vector<BranchUpdate> branch_updates_;
  std::vector<CallUpdate> call_updates_;
  // For each frame read, the first token that suits and their number; then those written.
  std::vector<Token> frames_;
};

}  // namespace startrail
