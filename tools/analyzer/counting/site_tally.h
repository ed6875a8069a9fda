// Counts the classes that call sites and allocation sites see. A site counts its run of one class
// by itself, so only a change of class costs anything.
#pragma once

#include <cstdint>
#include <deque>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/counting/watchers.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

// A class as an operand names it; 0 for none.
using ClassOperand = uint32_t;

// A thread's latest receiver class, by method and offset.
using ReceiverHistory = absl::flat_hash_map<std::pair<MethodId, uint16_t>, ClassOperand>;

struct Slot;

class SiteTally {
 public:
  struct Run {
    ClassOperand from = 0;  // the class before it
    ClassOperand to = 0;
    uint64_t count = 0;  // calls or objects
  };
  struct State {
    ClassOperand latest = 0;  // on the current thread
    uint32_t number = 0;
    Run run;
    Slot* expecting = nullptr;  // the tally's: the one slot whose runs count towards `run`
    MethodId method = MethodId::kNone;
    uint16_t offset = 0;
    bool is_call = false;
    bool loaded = false;  // with the current thread's history
    bool used = false;    // since the last Take
    bool varies = false;  // its class has changed on some thread
    bool listed = false;  // the tally's: among the varying sites that a slot may be expecting
    Watchers watchers;

    void Vary() {
      if (!std::exchange(varies, true)) watchers.Alert();
    }
  };

  State& Of(const Path& path);

  // A site has to be loaded before it sees anything. Unloading saves all sites' history.
  void Load(State& site, const ReceiverHistory& history);
  void Unload(ReceiverHistory& history);

  // Makes the class that of the site's run. The caller counts the call or the object there.
  void See(State& site, ClassOperand type) {
    if (site.latest != type || site.run.to != type) StartRun(site, type);
  }
  // These count apart from the site's run. The length of an instance is 0.
  void AddObjects(const State& site, ClassOperand type, uint32_t length, uint64_t count) {
    counts_[{site.number, length, type}].seen += count;
  }
  void AddCalls(const State& site, const Run& run, uint64_t changes) {
    Counts& counts = counts_[{site.number, run.from, run.to}];
    counts.seen += run.count;
    counts.changes += changes;
  }

  // Adds all since the last call. The sites must be unloaded.
  void Take(const Program& program, Profile& profile);

 private:
  struct Key {
    uint32_t site;
    uint32_t from_or_length;
    ClassOperand type;

    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct KeyHash {
    size_t operator()(const Key& key) const {
      const uint64_t mixed = ((uint64_t{key.site} << 32 | key.type) * 0x9e3779b97f4a7c15) ^
                             (key.from_or_length * 0xc2b2ae3d27d4eb4f);
      return mixed ^ mixed >> 32;
    }
  };
  struct Counts {
    uint64_t seen = 0;
    uint64_t changes = 0;
  };

  void StartRun(State& site, ClassOperand type);
  void EndRun(State& site);

  std::deque<State> sites_;
  absl::flat_hash_map<std::tuple<MethodId, uint16_t, bool>, State*> site_index_;
  absl::flat_hash_map<Key, Counts, KeyHash> counts_;
  std::vector<State*> loaded_;
  std::vector<State*> used_;
};

}  // namespace startrail
