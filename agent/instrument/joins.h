// Finds where a method's branches join, and decides at which joins a path must be recorded.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agent/instrument/probe_points.h"
#include "classfile/code.h"

namespace startrail {

enum class Join : uint8_t { kNone, kRecorded, kPassed };

// One for each instruction. No cycle goes through passed joins alone.
std::vector<Join> FindJoins(const Code& code, std::span<const ProbePoint> points);

// The last instruction of the straight run from `first`: a probe point, a jump, or the one before a
// join.
size_t EndOfRun(const std::vector<Instruction>& instructions, std::span<const ProbePoint> points,
                std::span<const Join> joins, size_t first);

JumpTargets DistinctTargets(const Instruction& instruction);

}  // namespace startrail
