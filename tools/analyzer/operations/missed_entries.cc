#include "tools/analyzer/operations/missed_entries.h"

#include <algorithm>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/units.h"
#include "classfile/names.h"
#include "tools/analyzer/model/hierarchy.h"

namespace startrail {
namespace {

// Methods go by name, so that the versions of a redefined class count together.
struct Callee {
  MissedEntries found;
  uint64_t most_calls = 0;
  bool exempt = false;
};

bool IsJfrEventBase(std::string_view name) {
  return name == "jdk.internal.event.Event" || name == "jdk.jfr.Event";
}

class CallCounter {
 public:
  CallCounter(const Program& program, const Profile& profile,
              const std::unordered_set<MethodId>& untraced)
      : program_(program), profile_(profile), hierarchy_(program) {
    for (const Token first : program.first_tokens()) {
      const MethodId id = program.tables()[first].method;
      Callee& callee = callees_[program.FullName(id)];
      callee.found.callee = id;
      // Some native methods stand for other calls, and the JVM overrides those of JFR's events
      // itself.
      callee.exempt |= (program.Method(id).access_flags & kAccNative) != 0 ||
                       IsJfrEventBase(program.ClassOf(id).name);
    }
    for (const MethodId id : untraced) callees_[program.FullName(id)].exempt = true;
  }

  void Add(MethodId id, const MethodProfile& method) {
    if (const auto own = callees_.find(program_.FullName(id)); own != callees_.end())
      own->second.found.entries += method.entries;
    const MethodCode* code = method.counts.empty() ? nullptr : program_.CodeOf(id);
    if (code == nullptr) return;
    const std::vector<bool> starts_block = BlockStarts(*code);
    for (size_t i = 0; i + 1 < method.counts.size(); ++i) {
      const Instruction& call = code->instructions[i];
      if (call.kind() != OpcodeKind::kInvoke || call.opcode == Opcode::kInvokedynamic ||
          starts_block[i + 1])
        continue;
      // A call that throws, or is still under way, need not have reached its callee.
      const uint64_t returned = std::min(method.counts[i], method.counts[i + 1]);
      if (returned != 0)
        AddSite({id, call.offset}, call.opcode, code->file->pool.Member(call.index), returned);
    }
  }

  std::vector<MissedEntries> Missed() const {
    std::vector<MissedEntries> missed;
    for (const auto& [name, callee] : callees_) {
      if (!callee.exempt && callee.found.calls > callee.found.entries)
        missed.push_back(callee.found);
    }
    for (MissedEntries& one : missed) {
      one.replaced_by_jfr =
          std::ranges::any_of(hierarchy_.Chain(program_.Method(one.callee).class_id),
                              [&](ClassId id) { return IsJfrEventBase(program_.Class(id).name); });
    }
    std::ranges::sort(missed, std::greater(), [](const MissedEntries& one) {
      return std::pair(one.calls - one.entries, one.callee);
    });
    return missed;
  }

 private:
  void AddSite(Site site, Opcode opcode, const MemberRef& method, uint64_t returned) {
    const ClassId only =
        hierarchy_.OnlyTarget(program_.Method(site.method).class_id, opcode, method);
    if (only != ClassId::kNone) return AddCalls(site.method, only, method, returned);
    const auto receivers = profile_.call_sites.find(site);
    if (receivers == profile_.call_sites.end()) return;
    uint64_t calls = 0;
    for (const ReceiverChange& receiver : receivers->second) calls += receiver.calls;
    const uint64_t in_doubt = calls - std::min(calls, returned);
    for (const ReceiverChange& receiver : receivers->second) {
      if (receiver.calls > in_doubt)
        AddCalls(site.method, hierarchy_.Target(site, receiver.to), method,
                 receiver.calls - in_doubt);
    }
  }

  void AddCalls(MethodId caller, ClassId owner, const MemberRef& method, uint64_t calls) {
    const auto found = callees_.find(absl::StrCat(program_.Class(owner).name, ".",
                                                  ToUtf8(method.name), ToUtf8(method.descriptor)));
    if (found == callees_.end()) return;
    Callee& callee = found->second;
    callee.found.calls += calls;
    if (calls > callee.most_calls) {
      callee.most_calls = calls;
      callee.found.caller = caller;
    }
  }

  const Program& program_;
  const Profile& profile_;
  Hierarchy hierarchy_;
  absl::flat_hash_map<std::string, Callee> callees_;
};

}  // namespace

std::string MissedEntries::Describe(const Program& program) const {
  return absl::StrCat("it has ", WithSeparators(entries), " entries for at least ",
                      WithSeparators(calls), " calls, most from ", program.FullName(caller),
                      replaced_by_jfr ? "; JFR has replaced its code" : "");
}

std::vector<MissedEntries> FindMissedEntries(const TraceView& trace, const Profile& profile,
                                             const std::unordered_set<MethodId>& untraced) {
  // SingleStep has blind spots of its own, and samples and totals prove nothing.
  if (trace.header.engine == "step" || !IsRecorded(trace.header.schema, "InstructionStart") ||
      EntriesAreRecords(trace.header.schema))
    return {};
  CallCounter counter(trace.program, profile, untraced);
  for (const auto& [id, method] : profile.methods) counter.Add(id, method);
  return counter.Missed();
}

}  // namespace startrail
