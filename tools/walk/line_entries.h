// Finds the instructions at which a frame enters a source line: its first, and each whose line is
// not that of the frame's instruction before.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/seek/cursor.h"

namespace startrail {

class LineEntries {
 public:
  // Calls `take(step, line)` for each in the cursor's event, while that gives true. Gives whether
  // it always did.
  template <typename Take>
  bool ForEach(const Cursor& cursor, Take take) {
    if (!cursor.Is(SectionEvent::kRun)) return true;
    Follow(cursor);
    const uint32_t skip = cursor.event().first;
    uint32_t before = skip == 0 ? LineAtEndOf(cursor.previous()) : 0;
    const std::vector<uint32_t>& lines = LinesOf(cursor.event().token);
    for (uint32_t step = 0; step < lines.size(); before = lines[step++]) {
      if (step >= skip && lines[step] != before && !take(step, lines[step])) return false;
    }
    return true;
  }

 private:
  void Follow(const Cursor& cursor);
  // One for each instruction; 0 where the class file has none.
  const std::vector<uint32_t>& LinesOf(MethodId method);
  const std::vector<uint32_t>& LinesOf(Token path);
  uint32_t LineAtEndOf(Token path) { return LinesOf(path).empty() ? 0 : LinesOf(path).back(); }

  const Program* program_ = nullptr;
  int era_ = 0;
  absl::flat_hash_map<MethodId, std::vector<uint32_t>> methods_;
  absl::flat_hash_map<Token, std::vector<uint32_t>> paths_;
};

}  // namespace startrail
