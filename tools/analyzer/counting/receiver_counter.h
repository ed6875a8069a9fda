// Counts the classes that each call site sees, and how often one follows another on a thread.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "tools/analyzer/counting/event_counter.h"
#include "tools/analyzer/counting/thread_values.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

// Classes are as an operand names them here; 0 is none.
struct SiteEffect {
  uint32_t site = 0;
  uint32_t first = 0;  // its first and its last class in the segment
  uint32_t last = 0;
  // The class before the segment, in each run from that one on. It is mostly the same.
  uint32_t before = 0;
  uint64_t since_run = 0;
};

class ReceiverCounter : public EventCounter<ReceiverCounter, StampedSummary, SiteEffect> {
 public:
  explicit ReceiverCounter(const Program& program) : program_(program) {}

  void Count(const EventBatch& batch);
  // Adds all since the last call.
  void Take(Profile& profile);
  // Straight after Take. It also forgets what it knows of any token.
  void Forget(const absl::flat_hash_set<MethodId>& methods);
  // The classes that later changes can be from.
  absl::flat_hash_set<ClassId> Latest() const;

 private:
  friend EventCounter;

  struct CallSite {
    ThreadValues<uint32_t>::Cell latest;
    // Calls with one class in a row are counted here, so only a change of class costs anything.
    uint32_t from = 0;
    uint32_t to = 0;
    uint64_t calls = 0;
    bool varies = false;  // its class has changed on some thread
  };
  using Change = std::tuple<uint32_t, uint32_t, uint32_t>;  // at a site, from a class, to a class
  // Abseil's own takes several times as long.
  struct ChangeHash {
    size_t operator()(const Change& change) const {
      const auto [site, from, to] = change;
      const uint64_t mixed =
          ((uint64_t{site} << 32 | to) * 0x9e3779b97f4a7c15) ^ (from * 0xc2b2ae3d27d4eb4f);
      return mixed ^ mixed >> 32;
    }
  };
  struct Counts {
    uint64_t calls = 0;
    uint64_t changes = 0;
  };

  void Step(const CountEvent& step);
  const void* AddressOf(Token token) { return by_token_.data() + token; }
  void Summarize(Steps steps, StampedSummary& summary);
  void Run(StampedSummary& summary, uint32_t depth);
  void Flush(Steps steps, StampedSummary& summary);
  void Other(const CountEvent& event);

  uint32_t SiteOf(Token token) { return by_token_[token] != 0 ? by_token_[token] : AddSite(token); }
  uint32_t AddSite(Token token);
  void RunInFull(StampedSummary& summary);
  void NoteChange(CallSite& site, uint32_t from, uint32_t to);
  // Counts the changes of class at the segment's start, in the runs up to that one.
  void Settle(SiteEffect& effect, uint64_t run);
  void Add(uint32_t site, uint32_t from, uint32_t to, Counts more);

  const Program& program_;
  SparseArray<uint32_t> by_token_;
  std::vector<CallSite> sites_ = std::vector<CallSite>(1);
  std::vector<Site> places_ = std::vector<Site>(1);
  absl::flat_hash_map<std::pair<MethodId, uint16_t>, uint32_t> by_place_;
  std::vector<uint32_t> free_sites_;
  std::vector<uint32_t> used_;  // those that have `calls`
  ThreadValues<uint32_t> latest_;
  absl::flat_hash_map<Change, Counts, ChangeHash> counts_;
};

}  // namespace startrail
