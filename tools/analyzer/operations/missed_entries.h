// Finds traced methods that were called more often than they were entered, whatever let them escape
// their probes. It uses only counts, so it proves a loss but cannot rule one out.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "tools/analyzer/operation.h"

namespace startrail {

struct MissedEntries {
  MethodId callee = MethodId::kNone;
  MethodId caller = MethodId::kNone;  // the most frequent
  uint64_t calls = 0;                 // that are known to have reached it and returned
  uint64_t entries = 0;
  bool replaced_by_jfr = false;  // it does that to its events' methods, after every agent

  // Unescaped, and without the callee's name.
  std::string Describe(const Program& program) const;
};

// The largest loss first. `untraced` are the methods of which the trace says that they lack events.
std::vector<MissedEntries> FindMissedEntries(const TraceView& trace, const Profile& profile,
                                             const std::unordered_set<MethodId>& untraced);

}  // namespace startrail
