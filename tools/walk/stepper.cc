#include "tools/walk/stepper.h"

#include <vector>

#include "tools/analyzer/model/needs.h"

namespace startrail {
namespace {

// A turn has a frame at that depth on top only if it has no more than so many throughout.
size_t Above(size_t depth) { return depth == Cursor::kAnyDepth ? depth : depth + 1; }

}  // namespace

Stepper::Stepper(const IndexedRun& run, const SpaceRule& spaces, bool with_library)
    : has_paths_(IsRecorded(run.schema(), "InstructionStart")),
      shows_([&run, spaces, with_library](MethodId id) {
        return with_library || spaces.Contains(Space::kApp, run.program().ClassOf(id));
      }) {}

template <typename Take>
bool Stepper::ForEachLine(const Cursor& cursor, size_t depth, Take take) {
  if (!cursor.Is(has_paths_ ? SectionEvent::kRun : SectionEvent::kEnter) ||
      cursor.stack().size() > depth || !shows_(cursor.stack().back().method)) {
    return true;
  }
  if (!has_paths_) return take(Moment::kLast);
  // A method without line numbers is one line.
  const bool starts = cursor.event().first == 0 && !cursor.tables().HasOffset(cursor.previous());
  if (starts && !take(0)) return false;
  return lines_.ForEach(cursor, [&](uint32_t step, uint32_t /*line*/) {
    return (starts && step == 0) || take(step);
  });
}

bool Stepper::IsAtLine(const Cursor& cursor) {
  return !ForEachLine(cursor, Cursor::kAnyDepth,
                      [&](uint32_t step) { return step != cursor.moment().step; });
}

bool Stepper::Forward(Cursor& cursor, size_t depth, size_t floor) {
  for (std::optional<uint32_t> passed = cursor.moment().step;; passed.reset()) {
    const bool goes_on = ForEachLine(cursor, depth, [&](uint32_t step) {
      if (passed && step <= *passed) return true;
      cursor.SetStep(step);
      return false;
    });
    if (!goes_on) return true;
    if (cursor.Is(SectionEvent::kExit) && cursor.stack().size() <= floor) return false;
    if (!cursor.Next(Above(depth), floor == 0 ? &shows_ : nullptr) || cursor.stack().size() < floor)
      return false;
  }
}

std::optional<Moment> Stepper::Back(const Cursor& cursor, uint64_t count, size_t depth) {
  const Moment end = cursor.moment();
  std::optional<Moment> found;
  Cursor scan = cursor;
  scan.Rewind();
  while (count > 0) {
    std::vector<Moment> moments;
    while (scan.NextInTurn()) {
      ForEachLine(scan, depth, [&](uint32_t step) {
        const Moment moment{scan.moment().section, scan.moment().event, step};
        if (moment < end) moments.push_back(moment);
        return true;
      });
    }
    const uint64_t taken = std::min<uint64_t>(count, moments.size());
    if (taken != 0) found = moments[moments.size() - taken];
    count -= taken;
    if (count > 0 && !scan.PreviousTurn(Above(depth), &shows_)) break;
  }
  return found;
}

}  // namespace startrail
