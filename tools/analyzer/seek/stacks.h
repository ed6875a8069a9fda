// Finds the call stacks at a place, by replaying only a few sections of an indexed trace.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/seek/place.h"
#include "tools/analyzer/seek/sections.h"

namespace startrail {

struct PlacedFrame {
  MethodId method = MethodId::kNone;
  std::optional<uint16_t> offset;  // of the instruction that it stands at, if the trace tells
  std::string place;               // of its call; empty if the trace lacks its entry

  bool operator==(const PlacedFrame&) const = default;
};

using Stacks = std::map<ThreadId, std::vector<PlacedFrame>>;  // innermost first

// The whole program, without reading the trace.
Program ProgramOf(const SeekIndex& index, const Schema& schema);

// Looks only at the threads that match one of `threads`, if there are any, and numbers only their
// calls. Fails if the run has no such place.
absl::StatusOr<Stacks> FindStacks(const TraceReader& trace, const SeekIndex& index,
                                  const Program& program, const Place& place,
                                  const std::vector<std::string>& threads);

}  // namespace startrail
