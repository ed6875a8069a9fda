// Numbers the paths of a method, and says how its position local follows them.
//
// A path ends where it is recorded: at a call, at a return, or where branches join. So paths form
// trees, and an instruction's offset alone tells how a frame got there. That is what lets a stack
// walk recover a position. A join is passed unrecorded only if nothing can throw between it and
// the path's end; its subtree is then numbered once for each way in. docs/design/probes.md has
// examples.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "agent/instrument/probe_points.h"
#include "classfile/method_body.h"
#include "proto/flow/flow.h"

namespace startrail {

// A change to the position local.
struct Move {
  enum Kind : uint8_t { kNone, kSet, kAdd };
  Kind kind = kNone;
  int32_t value = 0;  // a node, or a difference of nodes
};

// In the order in which they happen around an instruction.
struct PlannedStep {
  Move arriving;                  // only when falling through from the instruction before
  bool skips_join_probe = false;  // when falling through, there is nothing to record
  bool is_handler = false;
  bool is_join = false;
  bool has_join_probe = false;
  bool follows_implied = false;  // an implied path jumps here, past the join's probe
  bool ends_implied = false;     // a call, a return or a jump whose path has no token
  Move before;
  Move leaving;  // after its probes, if it jumps to a join
  // For a switch: on the way to the first of its NamedWays. Each of the others adds one.
  Move first_way;
};

// After kEntryNode and kReturnNode comes one that says nothing.
inline constexpr Token kEmptyNode = 2;

struct PathPlan {
  std::vector<FlowNode> nodes;
  std::vector<PlannedStep> steps;  // one for each instruction
  // The nodes that have instructions, each with the index of its last.
  struct Run {
    uint32_t node;
    uint32_t last;
  };
  absl::InlinedVector<Run, 32> runs;
};

// Has only the three standard nodes, and marks only handlers.
PathPlan PlanWithoutPaths(const MethodBody& body);
// `enters`: the first paths stand for the method's entry too. `names_ways`: where several ways of a
// branch or switch lead straight to recorded joins, all but one get a node without instructions.
PathPlan PlanPaths(const MethodBody& body, std::span<const ProbePoint> points, bool enters,
                   bool names_ways);
// The instructions to which those ways lead.
JumpTargets NamedWays(const Code& code, const PathPlan& plan, size_t index);

}  // namespace startrail
