// Describes a moment: its PLACE, and its frames with theirs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/seek/cursor.h"
#include "tools/walk/place.h"

namespace startrail {

struct PlacedFrame {
  MethodId method = MethodId::kNone;
  std::optional<uint16_t> offset;  // of the instruction that it stands at, if the trace tells
  std::string place;               // of its call; empty if the trace lacks its entry
  std::optional<std::string> arguments = {};  // as for ReadJavaValues

  bool operator==(const PlacedFrame&) const = default;
};

// Innermost first.
std::vector<PlacedFrame> FramesOf(Cursor& cursor);

using Stacks = std::map<ThreadId, std::vector<PlacedFrame>>;
absl::StatusOr<Stacks> FindStacks(IndexedRun& run, const Place& place);

// Empty if the trace lacks the frame's entry.
std::string PlaceOfCall(IndexedRun& run, const CursorFrame& frame);
// Of the cursor's moment, or else of the last instruction before it.
std::string PlaceOfMoment(Cursor& cursor);

// These give the field `values`, if the trace has it. The cursor stands at an entry, or a throw.
std::optional<std::string> ArgumentsAt(const Cursor& entry);
std::optional<std::string> MessageAt(const Cursor& thrown);

}  // namespace startrail
