#include "agent/instrument/path_plan.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "agent/instrument/joins.h"

namespace startrail {
namespace {

constexpr uint32_t kNoParent = 0;
constexpr size_t kMaxNodesPerInstruction = 16;

// How a frame comes to a point in the code.
struct Way {
  uint32_t parent = kNoParent;
  bool enters = false;
  // The node in the position local, past an unrecorded join. The code there serves several
  // subtrees, so it can only add to the local.
  std::optional<uint32_t> held = std::nullopt;
};

class Planner {
 public:
  Planner(const MethodBody& body, std::span<const ProbePoint> points, std::span<const Join> joins,
          bool names_ways)
      : code_(body.code),
        instructions_(body.code.instructions),
        points_(points),
        joins_(joins),
        names_ways_(names_ways),
        plan_(PlanWithoutPaths(body)),
        continued_(instructions_.size()) {}

  // Empty if unrecorded joins multiply the nodes beyond reason.
  std::optional<PathPlan> Run(bool enters) {
    size_t limit = kMaxNodesPerInstruction * (instructions_.size() + kEmptyNode);
    for (size_t i = 0; i < instructions_.size(); ++i) {
      plan_.steps[i].is_join = joins_[i] != Join::kNone;
      plan_.steps[i].has_join_probe = joins_[i] == Join::kRecorded;
      if (names_ways_) limit += instructions_[i].targets.size();
    }
    FallInto(0, {kNoParent, enters});
    Drain(limit);
    for (size_t i = 0; i < instructions_.size(); ++i) {
      if (!plan_.steps[i].has_join_probe && !plan_.steps[i].is_handler) continue;
      pending_.push_back({i, Way()});
      Drain(limit);
    }
    if (plan_.nodes.size() > limit) return std::nullopt;
    return std::move(plan_);
  }

 private:
  // Finishes each tree before the next, so that every copy of a subtree is numbered alike.
  void Drain(size_t limit) {
    while (plan_.nodes.size() <= limit) {
      if (!pending_.empty()) {
        auto [first, way, falls] = pending_.back();
        pending_.pop_back();
        if (!falls || Arrive(first, way)) AddRun(first, way);
      } else if (!recorded_.empty()) {
        const size_t last = recorded_.back();
        recorded_.pop_back();
        Leave(last, {});
      } else {
        break;
      }
    }
  }

  static void Place(Move& move, uint32_t node, Way& way) {
    move = way.held ? Move{Move::kAdd, static_cast<int32_t>(node - *way.held)}
                    : Move{Move::kSet, static_cast<int32_t>(node)};
    if (way.held) way.held = node;
  }

  static uint32_t PathSoFar(const Way& way) {
    if (way.parent != kNoParent) return way.parent;
    return way.enters ? kEntryNode : kEmptyNode;
  }

  void FallInto(size_t index, const Way& way) { pending_.push_back({index, way, true}); }

  // Gives false if the path ends at the instruction that it falls into.
  bool Arrive(size_t index, Way& way) {
    PlannedStep& step = plan_.steps[index];
    if (joins_[index] == Join::kPassed) {
      Place(step.arriving, plan_.nodes.size(), way);
      way.held = plan_.nodes.size();
    } else if (joins_[index] == Join::kRecorded) {
      step.skips_join_probe = PathSoFar(way) == kEmptyNode;
      if (!step.skips_join_probe) Place(step.arriving, PathSoFar(way), way);
    }
    return joins_[index] != Join::kRecorded;
  }

  void AddRun(size_t first, Way way) {
    const size_t last = EndOfRun(instructions_, points_, joins_, first);
    const ProbePoint& point = points_[last];
    const auto node = static_cast<uint32_t>(plan_.nodes.size());
    plan_.nodes.push_back({way.parent == kNoParent ? 0 : node - way.parent,
                           instructions_[last].offset, static_cast<uint16_t>(last - first + 1),
                           static_cast<uint8_t>(point.flags | (way.enters ? FlowNode::kEnters : 0)),
                           point.operands});
    plan_.runs.push_back({node, static_cast<uint32_t>(last)});
    way.parent = node;
    if (point.role != ProbePoint::kNone) Place(plan_.steps[last].before, node, way);
    if (point.role == ProbePoint::kNone || point.role == ProbePoint::kMayThrow) {
      Leave(last, way);
    } else if (!continued_[last]) {
      continued_[last] = true;
      recorded_.push_back(last);
    }
  }

  void Leave(size_t last, Way way) {
    const Instruction& instruction = instructions_[last];
    if (instruction.targets.empty() && instruction.opcode != Opcode::kRet) {
      if (instruction.FallsThrough() && last + 1 < instructions_.size()) FallInto(last + 1, way);
      return;
    }
    const auto any_target = [&](Join join) {
      return std::ranges::any_of(instruction.targets,
                                 [&](size_t to) { return joins_[to] == join; });
    };
    const auto next_node = static_cast<uint32_t>(plan_.nodes.size());
    if (any_target(Join::kPassed)) {
      Place(plan_.steps[last].leaving, next_node, way);
    } else if (any_target(Join::kRecorded) || instruction.opcode == Opcode::kRet) {
      Place(plan_.steps[last].leaving, PathSoFar(way), way);
    }
    const Way onward = names_ways_ && way.parent != kNoParent ? NameWays(last, way) : way;
    if (instruction.FallsThrough() && last + 1 < instructions_.size()) FallInto(last + 1, onward);
    for (const size_t target : DistinctTargets(instruction)) {
      // A passed join is the only target, and is numbered next.
      if (joins_[target] == Join::kPassed) way.held = next_node;
      if (joins_[target] != Join::kRecorded) pending_.push_back({target, way});
    }
  }

  // Gives the way on which a branch falls through.
  Way NameWays(size_t last, Way way) {
    const auto first = static_cast<uint32_t>(plan_.nodes.size());
    for (const size_t target : NamedWays(code_, plan_, last)) {
      plan_.nodes.push_back({static_cast<uint32_t>(plan_.nodes.size() - way.parent),
                             instructions_[target].offset, 0,
                             static_cast<uint8_t>(way.enters ? FlowNode::kEnters : 0)});
    }
    if (plan_.nodes.size() == first) return way;
    way.parent = first;
    if (!instructions_[last].FallsThrough()) Place(plan_.steps[last].first_way, first, way);
    return way;
  }

  struct Pending {
    size_t first;
    Way way;
    bool falls = false;
  };

  const Code& code_;
  const std::vector<Instruction>& instructions_;
  std::span<const ProbePoint> points_;
  std::span<const Join> joins_;
  const bool names_ways_;
  PathPlan plan_;
  absl::InlinedVector<Pending, 16> pending_;
  absl::InlinedVector<size_t, 16> recorded_;  // instructions after which a new tree starts
  absl::InlinedVector<bool, 256> continued_;
};

}  // namespace

PathPlan PlanWithoutPaths(const MethodBody& body) {
  PathPlan plan;
  plan.nodes.reserve(body.code.instructions.size() / 2 + kEmptyNode + 3);
  plan.nodes.resize(kEmptyNode + 1);
  plan.nodes[kEntryNode].flags = FlowNode::kEnters;
  plan.nodes[kReturnNode].flags = FlowNode::kLeaves;
  plan.steps.resize(body.code.instructions.size());
  for (const ExceptionHandler& handler : body.code.handlers) {
    plan.steps[handler.handler].is_handler = true;
  }
  return plan;
}

PathPlan PlanPaths(const MethodBody& body, std::span<const ProbePoint> points, bool enters,
                   bool names_ways) {
  std::vector<Join> joins = FindJoins(body.code, points);
  if (std::optional<PathPlan> plan = Planner(body, points, joins, names_ways).Run(enters))
    return *std::move(plan);
  // With every join recorded there is at most one node for each instruction and each way.
  std::ranges::replace(joins, Join::kPassed, Join::kRecorded);
  return Planner(body, points, joins, names_ways).Run(enters).value_or(PathPlan());
}

JumpTargets NamedWays(const Code& code, const PathPlan& plan, size_t index) {
  const Instruction& choice = code.instructions[index];
  JumpTargets ways;
  if (!choice.Chooses()) return ways;
  const auto add = [&](size_t target) {
    if (target < plan.steps.size() && plan.steps[target].has_join_probe) ways.push_back(target);
  };
  for (const size_t target : DistinctTargets(choice)) add(target);
  if (choice.FallsThrough() && choice.targets.front() != index + 1) add(index + 1);
  // The first keeps the token of the choice itself.
  if (!ways.empty()) ways.erase(ways.begin());
  return ways;
}

}  // namespace startrail
