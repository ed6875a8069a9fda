// Finds traced methods that were called more often than they were entered, whatever let them escape
// their probes. It uses only counts, so it proves a loss but cannot rule one out.
#pragma once

#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// The names are unescaped.
struct MissedEntries {
  std::string callee;
  std::string caller;  // the most frequent
  bool library = false;
  uint64_t calls = 0;  // that are known to have reached it and returned
  uint64_t entries = 0;
  bool replaced_by_jfr = false;  // it does that to its events' methods, after every agent

  // Without the callee's name.
  std::string Describe() const;
};

class MissedEntryFinder {
 public:
  // For each profile of retired code, and then for the last. `untraced` are the methods of which
  // the trace says that they lack events.
  void Add(const TraceView& trace, const Profile& profile,
           const std::unordered_set<MethodId>& untraced);
  // The largest loss first.
  std::vector<MissedEntries> Missed() const;

 private:
  // Methods go by name, so that the versions of a redefined class count together.
  struct Callee {
    bool is_missed() const { return !exempt && found.calls > found.entries; }

    MissedEntries found;
    MethodId id = MethodId::kNone;
    size_t versions = 0;  // that the program has
    uint64_t most_calls = 0;
    bool exempt = false;
  };

  void FollowProgram();
  void AddMethod(const Hierarchy& hierarchy, const Profile& profile, MethodId id);
  void AddVirtualCalls(const Hierarchy& hierarchy, const Profile& profile, Site site,
                       const MemberRef& method, uint64_t returned);
  void AddCalls(MethodId caller, ClassId owner, const MemberRef& method, uint64_t calls);

  const Program* program_ = nullptr;
  absl::node_hash_map<std::string, Callee> callees_;
  absl::flat_hash_map<MethodId, Callee*> by_id_;
  std::map<Site, uint64_t> calls_of_retired_;  // at the sites whose own counts are yet to come
};

}  // namespace startrail
