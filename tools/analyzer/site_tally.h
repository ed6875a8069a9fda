// Counts the classes that call sites and allocation sites see. A site keeps pointing at the count
// of its latest class, so only a change of class costs anything.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/profile.h"
#include "tools/analyzer/program.h"

namespace startrail {

// A thread's latest change of receiver class, as from and to, by method and offset.
using ReceiverHistory =
    absl::flat_hash_map<std::pair<MethodId, uint16_t>, std::pair<ClassId, ClassId>>;

struct Slot;

class SiteTally {
 public:
  struct Change : ReceiverChange {
    // Those that followed it most recently, and are likely to again.
    std::array<ClassId, 2> next_classes{};
    std::array<Change*, 2> next{};
  };
  struct State {
    MethodId method = MethodId::kNone;
    uint16_t offset = 0;
    bool is_call = false;
    bool loaded = false;        // with the current thread's history
    bool used = false;          // since the last Take
    Change* change = nullptr;   // the latest
    Slot* expecting = nullptr;  // the tally's: the one slot whose runs count towards `change`
    std::vector<Change*> changes = {};
  };

  State& Of(const Path& path);

  // A site has to be loaded before it sees anything. Unloading saves all sites' history.
  void Load(State& site, const ReceiverHistory& history);
  void Unload(ReceiverHistory& history);

  // Makes the class that of the site's latest change. The caller counts the call or the object.
  void See(State& site, ClassId class_id) {
    Change* const last = site.change;
    if (last != nullptr && last->to == class_id) return;
    Change* change = nullptr;
    if (last != nullptr) {
      const size_t way = last->next_classes[1] == class_id ? 1 : 0;
      if (last->next_classes[way] == class_id) change = last->next[way];
    }
    site.change = change != nullptr ? change : Follow(site, class_id);
    ++site.change->changes;
  }
  // The length of an instance is 0.
  void AddObjects(const State& site, uint32_t class_id, uint32_t length, uint64_t count) {
    objects_[{&site, uint64_t{class_id} << 32 | length}] += count;
  }
  Change* Find(State& site, ClassId from, ClassId to);

  // These add all since the last call. The sites must be unloaded.
  void TakeCalls(Profile& profile);
  std::vector<AllocationProfile> TakeAllocations(const Program& program);

 private:
  Change* Follow(State& site, ClassId class_id);

  std::deque<State> sites_;
  absl::flat_hash_map<std::tuple<MethodId, uint16_t, bool>, State*> site_index_;
  std::deque<Change> changes_;
  absl::flat_hash_map<std::tuple<const State*, ClassId, ClassId>, Change*> change_index_;
  absl::flat_hash_map<std::pair<const State*, uint64_t>, uint64_t> objects_;
  std::vector<State*> loaded_;
  std::vector<State*> used_calls_;
  std::vector<State*> used_allocations_;
};

}  // namespace startrail
