#include "agent/instrument/method_rewriter.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "agent/instrument/exit_cover.h"
#include "agent/instrument/frame_probes.h"
#include "agent/instrument/site_probes.h"

namespace startrail {
namespace {

bool CanThrow(std::span<const ProbePoint> points) {
  return std::ranges::any_of(points, [](const ProbePoint& point) {
    return point.role != ProbePoint::kNone && (point.flags & FlowNode::kLeaves) == 0;
  });
}

// Goes through the code once, and puts the probes of joins, handlers, frames and sites in order.
class MethodRewriter {
 public:
  MethodRewriter(const MethodBody& body, const ProbeSelection& selection,
                 std::span<const ProbePoint> points, const PathPlan& plan, FrameProbes& frame,
                 SiteProbes& sites, GraphProbes& graph, ProbeWriter& out)
      : body_(body),
        selection_(selection),
        points_(points),
        plan_(plan),
        frame_(frame),
        sites_(sites),
        graph_(graph),
        out_(out),
        cover_(body, out),
        known_at_(points.size()),
        past_join_probes_(points.size()) {
    for (size_t i = 0; i < points.size(); ++i) {
      if (plan.steps[i].has_join_probe) past_join_probes_[i] = out.NewLabel();
    }
  }

  void Run() {
    const bool can_throw = CanThrow(points_);
    const bool covered = can_throw && frame_.WatchesExits();
    frame_.Enter();
    if (selection_.instructions) {
      const bool in_local = can_throw || !body_.code.handlers.empty() ||
                            std::ranges::any_of(plan_.steps, &PlannedStep::is_join);
      // The node after the standard ones is the first run, so that its move comes free.
      out_.TrackPosition(in_local, plan_.steps.front().is_join ? kEmptyNode : kEmptyNode + 1);
    }
    for (size_t i = 0; i < points_.size(); ++i) {
      out_.Begin(i);
      // HotSpot takes every handler for live, so a guard would bring a dead jsr to life, and its
      // subroutine's stack would meet the guard's.
      if (!body_.facts[i].reached) {
        out_.Target(i);
        out_.Copy(i);
        if (covered) cover_.AfterCopy(i);
        continue;
      }
      const Label past_join_probe = past_join_probes_[i];
      Approach(i, past_join_probe);
      out_.Target(i);
      if (covered) cover_.AtTarget(i);
      if (plan_.steps[i].has_join_probe) JoinProbe(i, past_join_probe);
      Probe(i);
      if (covered) cover_.BeforeCopy(i);
      Copy(i);
      if (covered) cover_.AfterCopy(i);
    }
    cover_.Finish([&] { frame_.Unwind(); });
    frame_.Finish();
  }

 private:
  // The probes after an instruction come here, under the next one's handlers: only those hold
  // for the state that it leaves, be it a new lock or a changed local.
  void Approach(size_t index, Label past_join_probe) {
    const PlannedStep& step = plan_.steps[index];
    const bool falls_in = index == 0 || body_.code.instructions[index - 1].FallsThrough();
    const bool has_stub = step.is_handler && frame_.LeadsToHandlers();
    if (falls_in) {
      if (index > 0) {
        graph_.After(index - 1);
        frame_.After(index - 1);
        sites_.After(index - 1);
      }
      out_.Apply(step.arriving);
      if (step.skips_join_probe || has_stub) {
        out_.Jump(Opcode::kGoto,
                  step.skips_join_probe ? past_join_probe : ProbeWriter::TargetLabel(index));
      }
    } else {
      out_.known_position() = known_at_[index];
    }
    if (has_stub) {
      frame_.Catch(index);
      if (step.has_join_probe) out_.Jump(Opcode::kGoto, past_join_probe);
    }
    if (step.is_join || step.is_handler) out_.known_position().reset();
  }

  void JoinProbe(size_t index, Label past_join_probe) {
    const auto record = [&] { out_.CallAtPosition(ProbeCall::kPath); };
    // A method with handlers may be cleaning up after an overflow, with no stack to spare.
    if (!body_.code.handlers.empty() && body_.facts[index].stack_depth == 0) {
      out_.Guard(index, {}, record);
    } else {
      record();
    }
    const PlannedStep& step = plan_.steps[index];
    if (step.skips_join_probe || step.follows_implied || step.is_handler) {
      out_.Bind(past_join_probe);
      out_.DeclareFrame(out_.FrameAt(index));
    }
  }

  void Probe(size_t index) {
    const Instruction& instruction = body_.code.instructions[index];
    const bool is_implied = plan_.steps[index].ends_implied;
    if (is_implied && instruction.kind() == OpcodeKind::kReturn) return;
    out_.Apply(plan_.steps[index].before);
    if (instruction.kind() == OpcodeKind::kReturn) {
      graph_.Before(index);
      return frame_.Return(index);
    }
    if (points_[index].role != ProbePoint::kNone) frame_.NoteOffset(index);
    sites_.Before(index, is_implied);
    frame_.Before(index);
    graph_.Before(index);
    out_.Apply(plan_.steps[index].leaving);
    for (const uint16_t target : instruction.targets) known_at_[target] = out_.known_position();
  }

  void Copy(size_t index) {
    if (plan_.steps[index].first_way.kind != Move::kNone) return CopyWithWays(index);
    if (!plan_.steps[index].ends_implied || body_.code.instructions[index].targets.empty())
      return frame_.Copy(index);
    out_.CopyJump(index, [&](size_t join) { return past_join_probes_[join]; });
  }

  // The switch jumps to a stub for each named way, which moves the position and jumps on.
  void CopyWithWays(size_t index) {
    std::map<size_t, Label> stubs;
    for (const size_t way : NamedWays(body_.code, plan_, index)) stubs[way] = out_.NewLabel();
    out_.CopyJump(index, [&](size_t target) {
      const auto stub = stubs.find(target);
      return stub == stubs.end() ? ProbeWriter::TargetLabel(target) : stub->second;
    });
    StackFrame frame = out_.FrameAt(index);
    if (!frame.stack.empty()) frame.stack.pop_back();  // the key
    const std::optional<int32_t> at_switch = out_.known_position();
    Move move = plan_.steps[index].first_way;
    for (const auto& [target, stub] : stubs) {
      out_.Bind(stub);
      out_.DeclareFrame(frame);
      out_.known_position() = at_switch;
      out_.Apply(move);
      out_.Jump(Opcode::kGoto, ProbeWriter::TargetLabel(target));
      ++move.value;
    }
  }

  const MethodBody& body_;
  const ProbeSelection& selection_;
  std::span<const ProbePoint> points_;
  const PathPlan& plan_;
  FrameProbes& frame_;
  SiteProbes& sites_;
  GraphProbes& graph_;
  ProbeWriter& out_;
  ExitCover cover_;
  std::vector<std::optional<int32_t>> known_at_;
  std::vector<Label> past_join_probes_;
};

LoadedCode DescribeCode(const MethodBody& body, std::span<const ProbePoint> points,
                        const PathPlan& plan, std::span<const Token> site_nodes, Token first_token,
                        const ProbeDuties& duties, const FrameProbes& frame,
                        const ProbeWriter& out) {
  LoadedCode code{out.code_length(), {}, first_token};
  if (const std::optional<Label> entered = frame.entered())
    code.entered_at = out.OffsetOf(*entered);
  code.nodes.reserve(plan.nodes.size());
  for (const FlowNode& node : plan.nodes)
    code.nodes.push_back({node.enters(), node.returns(), node.calls(), node.implied != 0,
                          node.offset, node.selector});
  code.positions.reserve(points.size() -
                         std::ranges::count(points, ProbePoint::kNone, &ProbePoint::role));
  for (size_t i = 0; i < points.size(); ++i) {
    const ProbePoint::Role role = points[i].role;
    if (role == ProbePoint::kNone) continue;
    const Instruction& instruction = body.code.instructions[i];
    const Move& move = plan.steps[i].before;
    const bool returns = instruction.kind() == OpcodeKind::kReturn;
    const bool unrecorded =
        (role != ProbePoint::kRecordsBefore || (returns && duties.counts_locks)) &&
        move.kind == Move::kSet;
    code.positions.push_back({static_cast<uint16_t>(out.NewOffset(i)), instruction.offset,
                              unrecorded ? first_token + move.value : 0,
                              AllocationKey(*body.file, instruction), returns});
    // Without paths, only a call that no handler can cover has a node.
    const Token call_node = (points[i].flags & FlowNode::kCalls) == 0     ? 0
                            : move.kind == Move::kSet                     ? move.value
                            : plan.nodes[site_nodes[i]].calls_unguarded() ? site_nodes[i]
                                                                          : 0;
    if (call_node <= UINT16_MAX) code.positions.back().call_node = call_node;
  }
  return code;
}

}  // namespace

absl::StatusOr<RewrittenMethod> RewriteMethod(const MethodBody& body, ConstantPool& pool,
                                              MethodId id, const ProbeSelection& selection,
                                              const ProbeDuties& duties, ReserveTokens reserve,
                                              FindOpaqueCallee find_callee,
                                              ReachesTracedCode reaches_traced_code) {
  const std::vector<ProbePoint> points = FindProbePoints(body, selection);
  PathPlan plan = selection.instructions
                      ? PlanPaths(body, points, !FrameProbes::RecordsEntry(selection, duties),
                                  selection.names_ways)
                      : PlanWithoutPaths(body);
  if (selection.implies_paths) {
    plan.nodes[kEntryNode].selector =
        SelectorOf({body.file->name(), body.name(), body.file->DescriptorOf(*body.method)});
    // A duty may put a word or a record between a call and the path after it.
    if (duties == ProbeDuties{.version = duties.version} && !ChangesCurrentThread(body))
      ImplyPaths(body, points, selection, reaches_traced_code, plan);
  }
  const std::vector<Token> site_nodes = SiteProbes::AddNodes(body, selection, plan);
  const FrameProbes::Nodes frame_nodes =
      FrameProbes::AddNodes(body, selection, duties, CanThrow(points), plan);
  for (FlowNode& node : plan.nodes) {
    if (body.is_constructor()) node.flags |= FlowNode::kConstructor;
  }

  RewrittenMethod result;
  const bool records_tokens = selection.calls || plan.nodes.size() > kEmptyNode + 1;
  if (records_tokens) result.first_token = reserve(id, plan.nodes.size());
  if (records_tokens && result.first_token == 0) {
    return absl::ResourceExhaustedError("the trace has used all of its 536 million tokens");
  }
  ProbeWriter out(body, pool, id, result.first_token);
  GraphProbes graph(body, selection, duties.first_site, out);
  SiteProbes sites(body, selection, points, site_nodes, find_callee, graph, out);
  FrameProbes frame(body, selection, duties, frame_nodes, sites, graph, out);
  MethodRewriter(body, selection, points, plan, frame, sites, graph, out).Run();
  absl::StatusOr<std::string> attribute = out.Finish();
  if (!attribute.ok()) return attribute.status();

  if (out.code_length() != body.code.bytecode.size()) result.code_attribute = *std::move(attribute);
  result.code =
      DescribeCode(body, points, plan, site_nodes, result.first_token, duties, frame, out);
  if (records_tokens) result.nodes = std::move(plan.nodes);
  return result;
}

}  // namespace startrail
