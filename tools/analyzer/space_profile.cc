#include "tools/analyzer/space_profile.h"

#include <numeric>

#include "tools/analyzer/needs.h"

namespace startrail {

SpaceProfile::SpaceProfile(const Program& program, const Profile& profile, const SpaceRule& rule,
                           Space space)
    : program(program) {
  const auto inside = [&](MethodId id) { return rule.Contains(space, program.ClassOf(id)); };
  for (const auto& [id, method] : profile.methods) {
    if (!inside(id)) continue;
    methods.emplace(id, method);
    instructions += method.instructions;
    entries += method.entries;
  }
  for (const AllocationProfile& allocation : profile.allocations) {
    if (!inside(allocation.site.method)) continue;
    allocations.push_back(allocation);
    objects += allocation.objects;
    bytes += allocation.bytes;
  }
  for (const auto& [site, changes] : profile.call_sites) {
    if (inside(site.method)) call_sites.emplace(site, changes);
  }
  for (const auto& [site, count] : profile.contended_locks) {
    if (inside(site.method)) contended_locks.emplace(site, count);
  }
  for (const ClassId id : profile.class_loads) {
    if (rule.Contains(space, program.Class(id))) class_loads.push_back(id);
  }
  classes = class_loads.size();
}

void SpaceProfile::UseTotals(const Schema& schema, const std::map<std::string, uint64_t>& counted) {
  const auto use = [&](std::string_view event, uint64_t& total) {
    const RecordType* type = FindEvent(schema, event);
    if (type == nullptr || !type->counted) return;
    const auto found = counted.find(type->name);
    total = found == counted.end() ? 0 : found->second;
  };
  use("InstructionStart", instructions);
  use("MethodEntry", entries);
  use("ClassLoad", classes);
  use("ObjectAlloc", objects);
}

std::vector<uint64_t> SpaceProfile::CountsOf(const InstructionTest& test) const {
  std::vector<uint64_t> counts;
  for (const auto& [id, method] : methods) {
    if (method.counts.empty()) continue;
    const MethodCode& code = *program.CodeOf(id);
    for (size_t i = 0; i < method.counts.size(); ++i) {
      if (method.counts[i] != 0 && test(code.instructions[i], code.file->pool)) {
        counts.push_back(method.counts[i]);
      }
    }
  }
  return counts;
}

uint64_t SpaceProfile::Executed(const InstructionTest& test) const {
  const std::vector<uint64_t> counts = CountsOf(test);
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

}  // namespace startrail
