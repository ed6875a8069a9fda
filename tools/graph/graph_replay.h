// The one definition of what graph words mean. It plays a stored graph to a visitor, in the order
// in which things happened.
//
// A visitor derives from GraphVisitor, and hides the members that it wants. A word may name an
// object just before another thread's words have announced it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "tools/graph/graph_sites.h"
#include "tools/graph/log_merger.h"
#include "tools/graph/stored_graph.h"

namespace startrail {

struct GraphMoment {
  uint64_t bytes = 0;   // allocated so far, by all threads
  uint64_t event = 0;   // counts from 1
  Instant instant = 0;  // from which the bytes hold
  ThreadId thread = ThreadId::kNone;
  bool chosen = true;  // by --thread, --under and --at
};

struct GraphObject {
  enum Origin : uint8_t { kInstance, kArray, kFound, kExisting };

  uint32_t id = 0;  // 0 for an instance that never reached Object's constructor
  Origin origin = kInstance;
  ClassId class_id = ClassId::kNone;
  uint32_t length = 0;
  uint64_t size = 0;
  uint32_t site = 0;
  uint64_t born = 0;  // GraphMoment::bytes, with its own
  bool chosen = true;

  bool was_allocated() const { return origin <= kArray; }
};

struct GraphStore {
  uint32_t holder = 0;
  uint32_t place = 0;  // an index or an offset
  uint32_t target = 0;
  bool is_element = false;
  bool is_write = true;  // else the reference was only seen there
  bool is_weak = false;

  // Dense, and unique within the holder. No field lies in the first eight bytes.
  uint32_t slot() const { return is_element ? place : std::max(place / 4, 2U) - 2; }
};

struct GraphVisitor {
  // An instance has been allocated. Object follows once it has its id.
  void New() {}
  void Object(const GraphObject& /*object*/) {}
  void Mirror(uint32_t /*id*/, ClassId /*class_id*/) {}
  // May come twice. That of an array's class comes only as it is retired.
  void Unload(ClassId /*class_id*/) {}
  // A visitor drops what it keeps by these sites or classes.
  void Forget(const ForgottenCode& /*code*/) {}
  void Hold(uint32_t /*id*/, int /*change*/) {}

  // Comes with each access and each write, and may be of null.
  void Use(uint32_t /*id*/) {}
  void AccessAt(uint32_t /*site*/, uint32_t /*id*/, uint32_t /*offset*/) {}
  void AccessElements(uint32_t /*site*/, uint32_t /*id*/, uint32_t /*index*/, uint32_t /*count*/) {}
  void Store(const GraphStore& /*store*/) {}

  // The site is the method's first.
  void Enter(uint32_t /*site*/, uint32_t /*receiver*/) {}
  void Exit(uint32_t /*site*/, uint32_t /*receiver*/, uint32_t /*exception*/) {}

  // No event from here on is of an earlier one. False ends the replay.
  bool StartEpoch(Epoch /*epoch*/) { return true; }
};

class GraphReplay {
 public:
  explicit GraphReplay(StoredGraph& graph);

  const GraphMoment& moment() const { return moment_; }
  const GraphSites& sites() const { return sites_; }

  // A failure may come after some of the graph has been played.
  template <typename Visitor>
  absl::Status Play(Visitor& visitor) {
    const auto play = [&](GraphTurn& turn, uint64_t& now) {
      if (stopped_) {
        turn.next = turn.end;
        return;
      }
      SwitchTo(turn.thread);
      PlayTurn(turn, now, visitor);
      if (EpochOf(now) != epoch_) stopped_ = !visitor.StartEpoch(epoch_ = EpochOf(now));
    };
    const absl::Status status = graph_.ForEachItem([&](GraphItem item) {
      Take(std::move(item), play, visitor);
      return !stopped_;
    });
    merger_.PlayAll(play);
    for (const ClassId id : unloaded_) visitor.Unload(id);
    for (auto& [id, thread] : threads_) {
      thread_ = &thread;
      Abandon(0, visitor);
    }
    return status.ok() ? CheckTicks() : status;
  }

 private:
  struct Frame {
    uint32_t site;
    uint32_t receiver;
  };
  struct Unborn {
    GraphObject object;
    size_t depth;  // of the frame that allocated it
  };
  struct Thread {
    std::vector<Frame> frames;
    std::vector<Unborn> unborn;
    bool is_chosen = true;
    // How many frames lie below the outermost one that --under names, and below that of --at.
    size_t under_at = SIZE_MAX;
    size_t call_at = SIZE_MAX;
  };
  enum NamedBy : uint8_t { kByUnder = 1, kByAt = 2 };

  void AddSites(const MethodSites& sites);
  // An exception can end a frame without a word, so a class stays while a thread has one of it.
  ForgottenCode ForgetRetired();
  // Forgets the methods that have any of those sites, with or without frames.
  ForgottenCode Evict(const MethodSites& sites);
  void Remove(const ForgottenCode& code);
  void ForEachOpenSite(absl::FunctionRef<void(uint32_t& site)> visit);

  // Comes before the frame is pushed.
  void EnterNamed(uint32_t site);
  void LeaveNamed();
  bool IsInPart() const;
  void SwitchTo(ThreadId id);
  absl::Status CheckTicks() const;
  GraphObject Describe(GraphObject::Origin origin, uint32_t id, uint32_t class_id, uint32_t length,
                       uint32_t site);
  // For an object that has reached Object's constructor.
  GraphObject TakeUnborn(uint32_t id, uint32_t class_id);
  uint32_t SiteOrCaller(uint32_t site) const {
    return site >= kFirstCodeSite || thread_->frames.empty() ? site : thread_->frames.back().site;
  }

  template <typename Visitor>
  void Take(GraphItem item, LogMerger::Play play, Visitor& visitor) {
    const auto [first, second, method, owner] = item.numbers;
    switch (item.kind) {
      case GraphItem::kBlock:
        return merger_.AddBlock(std::move(item));
      case GraphItem::kLogEnded:
        return merger_.EndLog(item.log);
      case GraphItem::kRetired:
        retired_.insert(ClassId{item.log});
        [[fallthrough]];
      case GraphItem::kUnloaded:
        return unloaded_.push_back(ClassId{item.log});
      case GraphItem::kFieldSite:
        return sites_.SetField(first, second);
      case GraphItem::kSites:
        return Replace({static_cast<uint32_t>(first), static_cast<uint32_t>(second),
                        MethodId{method}, ClassId{owner}},
                       play, visitor);
      case GraphItem::kCollected:
        const bool has_played_all = merger_.PlayUpTo(collected_ = item.time, play);
        for (const ClassId id : std::exchange(unloaded_, {})) visitor.Unload(id);
        if (has_played_all && retired_.size() >= retired_due_) visitor.Forget(ForgetRetired());
    }
  }

  // Sites rest for long before they serve again, so the old ones have mostly been forgotten.
  template <typename Visitor>
  void Replace(const MethodSites& sites, LogMerger::Play play, Visitor& visitor) {
    if (sites_.SiteOf(sites.first).method == sites.method) return;
    if (!sites_.Overlapping(sites).empty()) {
      merger_.SkipTo(collected_, play);
      visitor.Forget(ForgetRetired());
      visitor.Forget(Evict(sites));
    }
    AddSites(sites);
  }

  // The instances of frames that deep will get no constructor.
  template <typename Visitor>
  void Abandon(size_t depth, Visitor& visitor) {
    for (auto& unborn = thread_->unborn; !unborn.empty() && unborn.back().depth >= depth;
         unborn.pop_back())
      visitor.Object(unborn.back().object);
  }

  template <typename Visitor>
  void Pop(uint32_t exception, Visitor& visitor) {
    std::vector<Frame>& frames = thread_->frames;
    const Frame frame = frames.back();
    if (!thread_->unborn.empty()) Abandon(frames.size(), visitor);
    visitor.Exit(frame.site, frame.receiver, exception);
    frames.pop_back();
    if (named_) [[unlikely]]
      LeaveNamed();
  }

  // Ends the frames above one of that method, which an exception has ended without a word. False if
  // the method was entered before the recording began.
  template <typename Visitor>
  [[gnu::noinline]] bool PopTo(uint32_t site, uint32_t exception, Visitor& visitor) {
    std::vector<Frame>& frames = thread_->frames;
    size_t depth = frames.size();
    while (depth > 0 && frames[depth - 1].site != site) --depth;
    while (depth > 0 && frames.size() > depth) Pop(exception, visitor);
    return depth > 0;
  }

  template <typename Visitor>
  void Store(uint32_t site, GraphStore store, Visitor& visitor) {
    if (store.is_write) {
      visitor.Use(store.holder);
      site = SiteOrCaller(site);
      store.is_element ? visitor.AccessElements(site, store.holder, store.place, 1)
                       : visitor.AccessAt(site, store.holder, store.place);
    }
    visitor.Store(store);
  }

  template <typename Visitor>
  void PlayTick(const GraphWord*& next, Visitor& visitor) {
    using enum GraphKind;
    const GraphWord word = *next++;
    const GraphKind kind = word.kind();
    if (kind == kStore) {
      const uint32_t field = sites_.FieldAt(word.site());
      Store(word.site(),
            {.holder = word.value,
             .place = field & ~GraphSites::kWeak,
             .target = next++->value,
             .is_weak = (field & GraphSites::kWeak) != 0},
            visitor);
    } else if (kind == kNew) {
      thread_->unborn.push_back({Describe(GraphObject::kInstance, 0, word.value, 0, word.site()),
                                 thread_->frames.size()});
      visitor.New();
    } else if (kind == kHold || kind == kRelease) {
      visitor.Hold(word.value, kind == kHold ? 1 : -1);
    } else if (kind == kAllocate) {
      visitor.Object(
          Describe(GraphObject::kArray, word.value, next[0].value, next[1].value, word.site()));
      next += 2;
    } else {
      Store(
          word.site(),
          {word.value, next[0].value, next[1].value, kind == kStoreElement || kind == kHoldsElement,
           kind == kStoreElement || kind == kStoreAt},
          visitor);
      next += 2;
    }
  }

  template <typename Visitor>
  [[gnu::noinline]] const GraphWord* PlayRare(const GraphWord* next, Visitor& visitor) {
    using enum GraphKind;
    const GraphWord word = *next++;
    const GraphKind kind = word.kind();
    if (kind == kBorn) {
      moment_.instant = AfterBirth(moment_.instant);
      visitor.Object(TakeUnborn(word.value, next++->value));
    } else if (kind == kReadRange || kind == kWriteRange) {
      visitor.Use(word.value);
      visitor.AccessElements(word.site(), word.value, next[0].value, next[1].value);
      next += 2;
    } else if (kind == kAccessAt) {
      visitor.Use(word.value);
      visitor.AccessAt(word.site(), word.value, next++->value);
    } else if (kind == kCatch) {
      visitor.Use(word.value);
      if (PopTo(word.site(), word.value, visitor)) Abandon(thread_->frames.size(), visitor);
    } else if (kind == kFound || kind == kExisting) {
      visitor.Object(Describe(kind == kFound ? GraphObject::kFound : GraphObject::kExisting,
                              word.value, next[0].value, next[1].value, 0));
      next += 2;
    } else if (kind == kMirrors) {
      visitor.Mirror(word.value, ClassId{next++->value});
    }
    return next;
  }

  template <typename Visitor>
  void PlayTurn(GraphTurn& turn, uint64_t& now, Visitor& visitor) {
    using enum GraphKind;
    std::vector<Frame>& frames = thread_->frames;
    const GraphWord* next = turn.next;
    for (const GraphWord* const end = turn.end; next < end;) {
      const GraphWord word = *next;
      const GraphKind kind = word.kind();
      if (kind == kClock) {
        turn.time = WholeTime(word.value, turn.latest);
        ++next;
        if (turn.time > now) break;
        continue;
      }
      if (Ticks(kind) && turn.time >= turn.tick_limit) break;
      ++moment_.event;
      if (kind >= kUse && kind <= kWrite) {
        visitor.Use(word.value);
        if (kind != kUse)
          visitor.AccessAt(word.site(), word.value,
                           sites_.FieldAt(word.site()) & ~GraphSites::kWeak);
        ++next;
      } else if (kind == kEnter) {
        if (named_ && (*named_)[word.site() % kGraphSiteLimit] != 0) EnterNamed(word.site());
        frames.push_back({word.site(), word.value});
        visitor.Use(word.value);
        visitor.Enter(word.site(), word.value);
        ++next;
      } else if (kind == kExit) {
        if (word.value != 0) visitor.Use(word.value);
        if ((!frames.empty() && frames.back().site == word.site()) ||
            PopTo(word.site(), word.value, visitor))
          Pop(word.value, visitor);
        ++next;
      } else if (kind == kReadElement || kind == kWriteElement) {
        visitor.Use(word.value);
        visitor.AccessElements(word.site(), word.value, next[1].value, 1);
        next += 2;
      } else if (Ticks(kind)) {
        moment_.instant = InstantOf(turn.time + 1);
        PlayTick(next, visitor);
        now = std::max(now, ++turn.time);
      } else {
        next = PlayRare(next, visitor);
      }
    }
    turn.next = next;
  }

  StoredGraph& graph_;
  const Program& program_;
  LogMerger merger_{graph_};
  GraphMoment moment_;
  Epoch epoch_ = 0;
  bool stopped_ = false;
  absl::node_hash_map<ThreadId, Thread> threads_;
  Thread* thread_ = nullptr;
  struct CachedClass {
    uint64_t id = UINT64_MAX;
    ObjectLayout layout = {};
    bool is_array = false;
  };
  std::vector<CachedClass> classes_ = std::vector<CachedClass>(size_t{1} << 14);  // by low bits
  GraphSites sites_;
  uint64_t collected_ = 0;
  std::vector<ClassId> unloaded_;
  absl::flat_hash_set<ClassId> retired_;  // and not forgotten yet
  size_t retired_due_ = 1;
  std::optional<SparseArray<uint8_t>> named_;  // NamedBy, by first site
  uint64_t calls_for_at_ = 0;
};

}  // namespace startrail
