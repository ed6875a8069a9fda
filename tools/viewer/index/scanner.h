// Adds up chunks into segments. The first pass and every re-reading use it, so they agree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/container/trace.h"
#include "proto/flow_decoder.h"
#include "tools/analyzer/model/program.h"
#include "tools/viewer/index/catalog.h"
#include "tools/viewer/index/phrase_memo.h"
#include "tools/viewer/index/segment.h"

namespace startrail::viewer {

struct Event {
  Key key = 0;
  Lane lane = 0;
  bool missed = false;
  std::optional<uint16_t> offset;  // of an instruction
  Mark mark{};                     // how much had happened before it
};

// What a site called, saw as its receiver, or allocated.
struct SiteTarget {
  uint64_t site = 0;
  SeriesId misses = 0;  // tells which of the three
  uint64_t id = 0;
};

class Scanner {
 public:
  static constexpr size_t kMaxStack = 256;  // the frames of a stack that a segment keeps
  // Called between two steps. Gives the step at which to be called next, or nothing to stop.
  using OnCut = std::function<std::optional<uint64_t>(Scanner&)>;

  Scanner(const Schema& schema, const Program& program, Catalog& catalog, const Mark& start,
          uint64_t first_cut, OnCut on_cut, size_t memo_memory);

  // False once it was told to stop. Entities and tables must be in the program already.
  bool Play(const PackedChunk& chunk, std::span<const Entry> entries, const PhraseBook& book);
  const FlowDecoder::State& StateOf(ThreadId thread);
  void Restore(ThreadId thread, FlowDecoder::State state);
  void ForgetStacks();
  // The first target of each site that has had several, in the order in which they first changed.
  const std::vector<SiteTarget>& first_targets() const { return first_targets_; }
  uint64_t LastTarget(size_t index) const { return varied_[index]->id; }
  // Before any chunk, so that a site's first event can be a miss.
  void Restore(const SiteTarget& last);

  const Mark& mark() const { return mark_; }
  // About how long its steps took, where one in a repeated phrase takes 1.
  uint64_t effort() const { return effort_; }
  // All since the last one.
  Segment TakeSegment();
  // From now on, hands over each event of the subject.
  void Watch(const Subject& subject, std::function<void(const Event&)> on_event);

 private:
  struct Visitor;
  struct Thread {
    explicit Thread(const FlowTables& tables) : decoder(tables) {}

    FlowDecoder decoder;
    std::vector<Key> contexts;    // of the frames, but for those entered before the recording began
    std::vector<uint64_t> since;  // of the frames in the last sample
    size_t least_depth = 0;       // since that sample
  };
  struct Site {
    uint64_t packed = 0;
    Target call;
    Target receiver;
    Target object;
    ClassId allocated_id = ClassId::kNone;
    const ClassInfo* allocated = nullptr;
  };
  // What is left of a chunk's flow, in this order.
  struct Flow {
    std::span<const uint32_t> words;
    std::span<const uint16_t> phrases;
    std::span<const uint32_t> rest;
    const PhraseBook& book;
  };
  struct CachedContext {
    MethodId method = MethodId::kNone;
    Key parent = 0;
    Key child = 0;
  };

  void SwitchTo(ThreadId id);
  void SampleStack();
  void Drain(Lane lane);
  // Puts all that has been counted into the segment.
  void Settle();
  void PlayFlow(Flow& flow, uint64_t count);
  // Takes as many whole phrases as have at most `room` words, and gives the number of those words.
  uint64_t PlayPhrases(Flow& flow, uint64_t room);
  ThreadStack CaughtUpStack();
  void PlayWords(std::span<const uint32_t> words);
  void FeedWords(std::span<const uint32_t> words);
  void PlayRecord(const Record& record);
  void Advance(uint64_t steps);

  Site& SiteOf(Token token);
  Site& SiteAt(uint64_t packed);
  Key ChildContext(Key parent, MethodId method);
  // The context of the frame at this depth, from 1.
  Key ContextAt(size_t depth);
  void CatchUp(size_t depth);
  void Count(SeriesId series, Key key, uint64_t amount);
  void Hit(Subject& subject, SeriesId count, SeriesId misses, const Site& site, Target& target,
           uint64_t id);
  void Vary(const Site& site, SeriesId misses, Target& target);
  void Allocate(Site& site, ClassId id, uint64_t size);
  void ReportInstructions(Token token, uint32_t skip);

  const Program& program_;
  const FlowTables& tables_;
  Catalog& catalog_;
  const RecordType* allocation_;  // null unless each one is recorded
  bool has_stacks_;
  Mark mark_;
  uint64_t effort_ = 0;
  std::optional<uint64_t> next_cut_;
  OnCut on_cut_;

  Segment segment_;
  std::vector<Counter> counters_;  // by series
  PhraseMemo memo_;
  std::map<ThreadId, Thread> threads_;
  ThreadId thread_id_ = ThreadId::kNone;
  Thread* thread_ = nullptr;
  Lane lane_ = 0;
  bool ran_ = false;   // since the last sample of the stack
  size_t drains_ = 0;  // into this segment
  // The last method to return, and the step in which it did.
  MethodId left_ = MethodId::kNone;
  uint64_t left_at_ = 0;
  size_t least_depth_before_left_ = 0;
  // The clock runs evenly through the steps of a chunk.
  Range chunk_;

  SparseArray<Site*> site_of_token_;  // null until known
  std::deque<Site> sites_;            // the first is that of a thread's first call
  absl::flat_hash_map<uint64_t, Site*> packed_sites_;
  std::vector<SiteTarget> first_targets_;
  std::vector<const Target*> varied_;  // in the same order
  std::vector<CachedContext> context_cache_;
  const Subject* watched_ = nullptr;
  std::function<void(const Event&)> on_event_;
};

}  // namespace startrail::viewer
