#include "tools/walk/stacks.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/model/values.h"
#include "tools/walk/place_finder.h"
#include "tools/walk/throw_counts.h"

namespace startrail {
namespace {

// From the records of that type which come before the flow goes on.
std::optional<std::string> ValuesAfter(const Cursor& start, std::string_view type) {
  std::optional<std::string> values;
  if (start.run().schema().Find(type) == nullptr) return values;
  for (Cursor cursor = start; cursor.Next() && !cursor.turn().restarts;) {
    if (const std::optional<Record> record = cursor.RecordIf(type)) {
      values = values.value_or("").append(record->Get("values").bytes);
    } else if (cursor.RecordIf(kThrowRecord) || cursor.event().kind < SectionEvent::kOperand ||
               cursor.Is(SectionEvent::kThrow) || cursor.Is(SectionEvent::kExit)) {
      break;
    }
  }
  return values;
}

std::string PlaceOfThrow(IndexedRun& run, Moment moment, ClassId thrown) {
  const std::string name = run.program().Class(thrown).name;
  ThrowCounts throws(run, std::set{name});
  uint64_t number = std::ranges::count_if(throws.ListIn(moment.section),
                                          [&](Moment other) { return other <= moment; });
  for (int section = 0; section < moment.section; ++section) number += throws.CountIn(section);
  return absl::StrCat(std::string(kThrowPrefix), name, "#", number);
}

}  // namespace

std::optional<std::string> ArgumentsAt(const Cursor& entry) {
  return ValuesAfter(entry, kArgumentsRecord);
}

std::optional<std::string> MessageAt(const Cursor& thrown) {
  return thrown.RecordIf(kThrowRecord) ? ValuesAfter(thrown, kMessageRecord) : std::nullopt;
}

std::string PlaceOfCall(IndexedRun& run, const CursorFrame& frame) {
  if (!frame.entry) return "";
  return absl::StrCat(
      run.NameOf(frame.method), "#",
      run.CallsBefore(frame.entry->moment.section, frame.method) + frame.entry->number);
}

std::string PlaceOfMoment(Cursor& cursor) {
  IndexedRun& run = cursor.run();
  const std::optional<Record> thrown = cursor.RecordIf(kThrowRecord);
  if (thrown && thrown->Get("class_id").number != 0 && IsNewThrow(run.program(), *thrown)) {
    return PlaceOfThrow(run, cursor.moment(), ClassId{thrown->Get("class_id").number});
  }
  const uint64_t done = cursor.work().bytecodes;
  if (!cursor.stack().empty()) {
    cursor.FindEntries(cursor.stack().size());
    const CursorFrame& top = cursor.stack().back();
    if (top.entry) {
      const uint64_t since = done - top.entry->before.bytecodes;
      return PlaceOfCall(run, top) + (since == 0 ? "" : absl::StrCat("+", since));
    }
  }
  return done == 0 ? ""
                   : absl::StrCat("thread:", static_cast<uint64_t>(cursor.thread()), "+", done);
}

std::vector<PlacedFrame> FramesOf(Cursor& cursor) {
  IndexedRun& run = cursor.run();
  const bool has_values = run.schema().Find(kArgumentsRecord) != nullptr;
  std::vector<PlacedFrame> frames;
  // One at a time, so that each entry's section is still at hand for its arguments.
  for (size_t depth = cursor.stack().size(); depth > 0; --depth) {
    cursor.FindEntries(has_values ? depth : 1);
    const CursorFrame& frame = cursor.stack()[depth - 1];
    frames.push_back({frame.method, cursor.OffsetOf(depth - 1), PlaceOfCall(run, frame)});
    if (has_values && frame.entry)
      frames.back().arguments = ArgumentsAt(Cursor(run, frame.entry->moment));
  }
  return frames;
}

absl::StatusOr<Stacks> FindStacks(IndexedRun& run, const Place& place) {
  const absl::StatusOr<std::vector<Moment>> moments = FindMoments(run, place);
  if (!moments.ok()) return moments.status();
  Stacks stacks;
  for (const Moment moment : *moments) {
    Cursor cursor(run, moment);
    stacks[cursor.thread()] = FramesOf(cursor);
  }
  if (!run.status().ok()) return run.status();
  return stacks;
}

}  // namespace startrail
