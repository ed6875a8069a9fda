#include "agent/instrument/implied_paths.h"

#include <algorithm>
#include <bit>
#include <set>

#include "agent/instrument/site_probes.h"
#include "agent/instrument/special_methods.h"
#include "base/checksum.h"

namespace startrail {
namespace {

// So that a selector takes two bytes in a flow table.
constexpr uint64_t kSelectors = (1 << 14) - 1;

class Implier {
 public:
  Implier(const MethodBody& body, std::span<const ProbePoint> points,
          const ProbeSelection& selection, ReachesTracedCode reaches_traced_code, PathPlan& plan)
      : body_(body),
        instructions_(body.code.instructions),
        points_(points),
        selection_(selection),
        reaches_traced_code_(reaches_traced_code),
        plan_(plan) {}

  void Run() {
    struct Link {
      uint16_t implied = 0;
      Selector selector = 0;
    };
    absl::InlinedVector<Link, 256> links;  // by the index of a call
    for (const auto [node, last] : plan_.runs) {
      const FlowNode& path = plan_.nodes[node];
      if (path.parent != 0 || last < path.length || node > UINT16_MAX) continue;
      const size_t call = last - path.length;
      const Selector selector = IsWholePath(call, last) ? SelectorToAwait(call) : 0;
      if (selector == 0) continue;
      links.resize(instructions_.size());
      links[call] = {static_cast<uint16_t>(node), selector};
      DropToken(last);
    }
    if (links.empty()) return;
    // Past a passed join, a call has a node for each way in.
    for (const auto [node, last] : plan_.runs) {
      FlowNode& path = plan_.nodes[node];
      path.implied = links[last].implied;
      path.selector = links[last].selector;
      if (path.selector == 0 && path.calls() && plan_.steps[last].ends_implied)
        path.selector = SelectorOf(CalleeAt(last));
    }
  }

 private:
  MemberRef CalleeAt(size_t call) const {
    return body_.file->pool.Member(instructions_[call].index);
  }

  // 0 unless the call is sure to be over when a method with its selector returns.
  Selector SelectorToAwait(size_t call) const {
    const MemberRef callee = CalleeAt(call);
    const bool sure = reaches_traced_code_(callee) && EndsWithCalleesReturn(*body_.file, callee) &&
                      !SiteProbes::ReportsAfterCall(body_, selection_, call);
    return sure ? SelectorOf(callee) : 0;
  }

  // Whether the run from after `call` to `last` is a path that only the call leads to.
  bool IsWholePath(size_t call, size_t last) const {
    const PlannedStep& start = plan_.steps[call + 1];
    return instructions_[call].kind() == OpcodeKind::kInvoke && !start.is_join &&
           !start.is_handler && EndsPath(call, last);
  }

  bool EndsPath(size_t call, size_t last) const {
    const Instruction& end = instructions_[last];
    if (end.kind() == OpcodeKind::kInvoke) return true;
    if (end.kind() == OpcodeKind::kReturn) return CanImplyReturn(call, last);
    const bool falls = end.FallsThrough() && end.targets.empty() && last + 1 < instructions_.size();
    if (points_[last].role != ProbePoint::kNone || (!falls && end.opcode != Opcode::kGoto))
      return false;
    const PlannedStep& join = plan_.steps[falls ? last + 1 : end.targets.front()];
    return join.has_join_probe && !join.is_handler;
  }

  bool CanImplyReturn(size_t call, size_t last) const {
    // The release of its lock is reported ahead of the return.
    const bool unlocks = (body_.method->access_flags & kAccSynchronized) != 0 &&
                         (selection_.monitors || selection_.contended_exits);
    // If its last callee is untraced after all, no later word would end a thread's first frame.
    const bool starts_thread = body_.name() == "main" || body_.name() == "run";
    // An exception from another thread could be caught there, and a return cannot be taken back.
    const bool in_try = std::ranges::any_of(body_.code.handlers, [&](const auto& handler) {
      return handler.start <= last && handler.end > call;
    });
    return !unlocks && !starts_thread && !in_try;
  }

  void DropToken(size_t last) {
    const Instruction& end = instructions_[last];
    if (points_[last].role != ProbePoint::kNone) {
      plan_.steps[last].ends_implied = true;
    } else if (end.targets.empty()) {
      plan_.steps[last + 1].arriving = {};
      plan_.steps[last + 1].skips_join_probe = true;
    } else {
      plan_.steps[last].leaving = {};
      plan_.steps[last].ends_implied = true;
      plan_.steps[end.targets.front()].follows_implied = true;
    }
  }

  const MethodBody& body_;
  const std::vector<Instruction>& instructions_;
  std::span<const ProbePoint> points_;
  const ProbeSelection& selection_;
  ReachesTracedCode reaches_traced_code_;
  PathPlan& plan_;
};

}  // namespace

Selector SelectorOf(const MemberRef& method) {
  if (method.owner.empty() || MayRunOnTheWayToACallee(method)) return 0;
  // A call of a constructor names its class exactly.
  const std::string_view name = method.name == "<init>" ? method.owner : method.name;
  return (ChecksumOf(name) ^ std::rotl(ChecksumOf(method.descriptor), 1)) % kSelectors + 1;
}

void ImplyPaths(const MethodBody& body, std::span<const ProbePoint> points,
                const ProbeSelection& selection, ReachesTracedCode reaches_traced_code,
                PathPlan& plan) {
  Implier(body, points, selection, reaches_traced_code, plan).Run();
}

UntracedMethod DescribeUntraced(const MethodBody& body) {
  std::set<Selector> callees;
  for (const Instruction& instruction : body.code.instructions) {
    if (instruction.kind() == OpcodeKind::kInvoke)
      callees.insert(SelectorOf(body.file->pool.Member(instruction.index)));
  }
  callees.erase(0);
  return {SelectorOf({body.file->name(), body.name(), body.file->DescriptorOf(*body.method)}),
          {callees.begin(), callees.end()}};
}

}  // namespace startrail
