#include "tools/analyzer/pipeline/space_profile.h"

#include "tools/analyzer/model/needs.h"

namespace startrail {
namespace {

std::vector<SpaceProfile::RanInstruction> FindRan(const SpaceProfile& space) {
  std::vector<SpaceProfile::RanInstruction> ran;
  for (const auto& [id, method] : space.methods) {
    if (method.counts.empty()) continue;
    const MethodCode& code = *space.program.CodeOf(id);
    for (size_t i = 0; i < method.counts.size(); ++i) {
      if (method.counts[i] != 0)
        ran.push_back({&code.instructions[i], &code.file->pool, method.counts[i]});
    }
  }
  return ran;
}

}  // namespace

SpaceProfile::SpaceProfile(const Program& program, const Profile& profile, const SpaceRule& rule,
                           Space space, std::shared_ptr<RunningTotals> earlier)
    : program(program), space(space), running(std::move(earlier)) {
  threads = profile.threads;
  threads_started = profile.threads_started;
  most_threads_alive = profile.most_threads_alive;
  lifetimes = profile.lifetimes;
  exact_lifetimes = profile.exact_lifetimes;
  const auto inside = [&](MethodId id) { return rule.Contains(space, program.ClassOf(id)); };
  for (const auto& [id, method] : profile.methods) {
    if (!inside(id)) continue;
    methods.emplace_hint(methods.end(), id, method);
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
    if (inside(site.method)) call_sites.emplace_hint(call_sites.end(), site, changes);
  }
  for (const auto& [site, count] : profile.contended_locks) {
    if (inside(site.method)) contended_locks.emplace(site, count);
  }
  for (const ClassId id : profile.class_loads) {
    if (rule.Contains(space, program.Class(id))) class_loads.push_back(id);
  }
  classes = class_loads.size();
  running->next = {};
  for (uint64_t* sum : {&instructions, &entries, &classes, &objects, &bytes}) *sum = Total(*sum);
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

const std::vector<SpaceProfile::RanInstruction>& SpaceProfile::Ran() const {
  return Shared(FindRan);
}

const Weights& SpaceProfile::CountsOf(const InstructionTest& test) const {
  auto& counts = Running<Weights>();
  for (const auto& [instruction, pool, count] : Ran()) {
    if (test(*instruction, *pool)) counts.Add(count);
  }
  return counts;
}

uint64_t SpaceProfile::Executed(const InstructionTest& test) const {
  uint64_t sum = 0;
  for (const auto& [instruction, pool, count] : Ran()) sum += test(*instruction, *pool) ? count : 0;
  return Total(sum);
}

}  // namespace startrail
