#include "tools/analyzer/counting/allocation_counter.h"

#include <map>
#include <utility>

namespace startrail {

void AllocationCounter::Take(const Program& program, Profile& profile) {
  FlushSegments();
  std::map<std::pair<Site, ClassId>, AllocationProfile> rows;
  for (const auto& [key, objects] : std::exchange(objects_, {})) {
    const auto [token, number, length] = key;
    const Site site{program.tables()[token].method, program.tables()[token].offset};
    const ClassId type{number};
    rows.try_emplace({site, type}, AllocationProfile{site, type})
        .first->second.AddObjects(program.Class(type).SizeOf(length), objects);
  }
  for (auto& [key, row] : rows) profile.allocations.push_back(std::move(row));
}

}  // namespace startrail
