#include "tools/analyzer/operations/missed_entries.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "base/units.h"
#include "classfile/names.h"

namespace startrail {
namespace {

bool IsJfrEventBase(std::string_view name) {
  return name == "jdk.internal.event.Event" || name == "jdk.jfr.Event";
}

uint64_t CallsIn(const std::vector<ReceiverChange>& receivers) {
  uint64_t calls = 0;
  for (const ReceiverChange& receiver : receivers) calls += receiver.calls;
  return calls;
}

}  // namespace

std::string MissedEntries::Describe() const {
  return absl::StrCat("it has ", WithSeparators(entries), " entries for at least ",
                      WithSeparators(calls), " calls, most from ", caller,
                      replaced_by_jfr ? "; JFR has replaced its code" : "");
}

void MissedEntryFinder::Add(const TraceView& trace, const Profile& profile,
                            const std::unordered_set<MethodId>& untraced) {
  // SingleStep has blind spots of its own, and samples and totals prove nothing.
  if (trace.header.engine == "step" || !IsRecorded(trace.header.schema, "InstructionStart") ||
      EntriesAreRecords(trace.header.schema))
    return;
  program_ = &trace.program;
  FollowProgram();
  for (const MethodId id : untraced) callees_[program_->FullName(id)].exempt = true;
  const Hierarchy hierarchy(*program_);
  for (const auto& [id, method] : profile.methods) AddMethod(hierarchy, profile, id);
  for (const auto& [site, receivers] : profile.call_sites) {
    if (!profile.methods.contains(site.method)) calls_of_retired_[site] += CallsIn(receivers);
  }
  for (auto& [name, callee] : callees_) {
    if (!callee.is_missed()) continue;
    callee.found.replaced_by_jfr |=
        std::ranges::any_of(hierarchy.Chain(program_->Method(callee.id).class_id),
                            [&](ClassId id) { return IsJfrEventBase(program_->Class(id).name); });
  }
}

void MissedEntryFinder::FollowProgram() {
  const auto is_gone = [&](MethodId id) { return !program_->methods().contains(id); };
  absl::erase_if(by_id_, [&](const auto& entry) {
    if (is_gone(entry.first)) --entry.second->versions;
    return is_gone(entry.first);
  });
  absl::erase_if(callees_, [](const auto& entry) {
    return entry.second.versions == 0 && !entry.second.is_missed();
  });
  std::erase_if(calls_of_retired_, [&](const auto& entry) { return is_gone(entry.first.method); });
  for (const Token first : program_->first_tokens()) {
    const MethodId id = program_->tables()[first].method;
    Callee*& callee = by_id_[id];
    if (callee != nullptr) continue;
    callee = &callees_[program_->FullName(id)];
    callee->id = id;
    ++callee->versions;
    callee->found.library = program_->ClassOf(id).library;
    // Some native methods stand for other calls, and the JVM overrides those of JFR's events
    // itself.
    callee->exempt |= (program_->Method(id).access_flags & kAccNative) != 0 ||
                      IsJfrEventBase(program_->ClassOf(id).name);
  }
}

void MissedEntryFinder::AddMethod(const Hierarchy& hierarchy, const Profile& profile, MethodId id) {
  const MethodProfile& method = profile.methods.at(id);
  if (const auto own = callees_.find(program_->FullName(id)); own != callees_.end())
    own->second.found.entries += method.entries;
  const MethodCode* code = method.counts.empty() ? nullptr : program_->CodeOf(id);
  if (code == nullptr) return;
  const std::vector<bool> starts_block = BlockStarts(*code);
  for (size_t i = 0; i + 1 < method.counts.size(); ++i) {
    const Instruction& call = code->instructions[i];
    if (call.kind() != OpcodeKind::kInvoke || call.opcode == Opcode::kInvokedynamic ||
        starts_block[i + 1])
      continue;
    // A call that throws, or is still under way, need not have reached its callee.
    const uint64_t returned = std::min(method.counts[i], method.counts[i + 1]);
    if (returned == 0) continue;
    const MemberRef callee = code->file->pool.Member(call.index);
    const ClassId only = hierarchy.OnlyTarget(program_->Method(id).class_id, call.opcode, callee);
    only != ClassId::kNone
        ? AddCalls(id, only, callee, returned)
        : AddVirtualCalls(hierarchy, profile, {id, call.offset}, callee, returned);
  }
}

void MissedEntryFinder::AddVirtualCalls(const Hierarchy& hierarchy, const Profile& profile,
                                        Site site, const MemberRef& method, uint64_t returned) {
  const auto receivers = profile.call_sites.find(site);
  if (receivers == profile.call_sites.end()) return;
  const auto earlier = calls_of_retired_.extract(site);
  const uint64_t calls = CallsIn(receivers->second) + (earlier ? earlier.mapped() : 0);
  const uint64_t in_doubt = calls - std::min(calls, returned);
  for (const ReceiverChange& receiver : receivers->second) {
    if (receiver.calls > in_doubt)
      AddCalls(site.method, hierarchy.Target(site, receiver.to), method, receiver.calls - in_doubt);
  }
}

void MissedEntryFinder::AddCalls(MethodId caller, ClassId owner, const MemberRef& method,
                                 uint64_t calls) {
  const auto found = callees_.find(absl::StrCat(program_->Class(owner).name, ".",
                                                ToUtf8(method.name), ToUtf8(method.descriptor)));
  if (found == callees_.end()) return;
  Callee& callee = found->second;
  callee.found.calls += calls;
  if (calls > callee.most_calls) {
    callee.most_calls = calls;
    callee.found.caller = program_->FullName(caller);
  }
}

std::vector<MissedEntries> MissedEntryFinder::Missed() const {
  std::vector<MissedEntries> missed;
  for (const auto& [name, callee] : callees_) {
    if (callee.is_missed()) missed.emplace_back(callee.found).callee = name;
  }
  std::ranges::sort(missed, std::greater(), [](const MissedEntries& one) {
    return std::pair<uint64_t, std::string_view>(one.calls - one.entries, one.callee);
  });
  return missed;
}

}  // namespace startrail
