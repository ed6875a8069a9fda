#include "agent/instrument/joins.h"

#include <algorithm>

namespace startrail {
namespace {

// The most nodes that passing a join may repeat for each way in.
constexpr int kMaxRepeatedNodes = 32;
constexpr size_t kUsualInstructions = 256;

bool CanPass(const std::vector<Instruction>& instructions, std::span<const ProbePoint> points,
             std::span<const Join> joins, size_t join) {
  absl::InlinedVector<size_t, kMaxRepeatedNodes> pending = {join};
  for (int nodes = 0; !pending.empty(); ++nodes) {
    const size_t last = EndOfRun(instructions, points, joins, pending.back());
    pending.pop_back();
    const ProbePoint::Role role = points[last].role;
    if (nodes == kMaxRepeatedNodes || role == ProbePoint::kMayThrow ||
        role == ProbePoint::kRecordsAfter || points[last].has_one_path) {
      return false;
    }
    if (role == ProbePoint::kRecordsBefore) continue;
    JumpTargets successors = DistinctTargets(instructions[last]);
    if (instructions[last].FallsThrough() && last + 1 < instructions.size()) {
      successors.push_back(last + 1);
    }
    for (const size_t next : successors) {
      if (next == join) return false;
      if (joins[next] != Join::kRecorded) pending.push_back(next);
    }
  }
  return true;
}

}  // namespace

JumpTargets DistinctTargets(const Instruction& instruction) {
  JumpTargets targets = instruction.targets;
  if (targets.size() < 2) return targets;
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

size_t EndOfRun(const std::vector<Instruction>& instructions, std::span<const ProbePoint> points,
                std::span<const Join> joins, size_t first) {
  size_t last = first;
  while (points[last].role == ProbePoint::kNone && instructions[last].targets.empty() &&
         last + 1 < instructions.size() && joins[last + 1] == Join::kNone &&
         instructions[last].FallsThrough()) {
    ++last;
  }
  return last;
}

std::vector<Join> FindJoins(const Code& code, std::span<const ProbePoint> points) {
  const std::vector<Instruction>& instructions = code.instructions;
  absl::InlinedVector<int, kUsualInstructions> ways_in(instructions.size() + 1);
  // Some ways in cannot set the position for one target alone.
  absl::InlinedVector<bool, kUsualInstructions> must_record(instructions.size() + 1);
  ways_in[0] = 1;
  for (const ExceptionHandler& handler : code.handlers) {
    if (!must_record[handler.handler]) ++ways_in[handler.handler];
    must_record[handler.handler] = true;
  }
  for (size_t i = 0; i < instructions.size(); ++i) {
    const Instruction& instruction = instructions[i];
    if (instruction.FallsThrough()) ++ways_in[i + 1];
    if (instruction.targets.empty()) continue;
    const bool jsr = instruction.kind() == OpcodeKind::kJsr;
    for (const size_t target : DistinctTargets(instruction)) {
      ++ways_in[target];
      if (jsr || instruction.kind() == OpcodeKind::kSwitch) must_record[target] = true;
    }
    if (jsr) {
      ways_in[i + 1] += 2;  // from any ret
      must_record[i + 1] = true;
    }
  }
  std::vector<Join> joins(instructions.size());
  for (size_t i = 0; i < joins.size(); ++i) {
    if (ways_in[i] > 1) joins[i] = Join::kRecorded;
  }
  for (size_t i = joins.size(); i-- > 0;) {
    if (joins[i] == Join::kRecorded && !must_record[i] && CanPass(instructions, points, joins, i)) {
      joins[i] = Join::kPassed;
    }
  }
  return joins;
}

}  // namespace startrail
