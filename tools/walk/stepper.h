// Moves from line to line, as a debugger does, but in either direction. In a trace without
// instructions, each entry stands for a line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tools/analyzer/model/space.h"
#include "tools/analyzer/seek/cursor.h"
#include "tools/walk/line_entries.h"

namespace startrail {

class Stepper {
 public:
  // Without the library, it passes over that one's lines.
  Stepper(const IndexedRun& run, const SpaceRule& spaces, bool with_library);

  bool Shows(MethodId method) const { return shows_(method); }
  bool IsAtLine(const Cursor& cursor);
  // To the next line in a frame at that depth or below. False at the thread's end, and once the
  // stack has fewer frames than `floor`.
  bool Forward(Cursor& cursor, size_t depth = Cursor::kAnyDepth, size_t floor = 0);
  // So many lines back, or as many as there are. Nothing if there is none.
  std::optional<Moment> Back(const Cursor& cursor, uint64_t count,
                             size_t depth = Cursor::kAnyDepth);

 private:
  template <typename Take>
  bool ForEachLine(const Cursor& cursor, size_t depth, Take take);

  const bool has_paths_;
  const MethodTest shows_;
  LineEntries lines_;
};

}  // namespace startrail
