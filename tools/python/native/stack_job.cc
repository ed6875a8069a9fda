// The frames at a place.
#include "tools/analyses/source_places.h"
#include "tools/analyzer/model/values.h"
#include "tools/python/native/jobs.h"
#include "tools/walk/place_finder.h"
#include "tools/walk/stacks.h"

namespace startrail::python {

absl::StatusOr<Coverage> StackJob(TraceReader& reader, Outlet& outlet, const Filter& filter) {
  const absl::StatusOr<Place> place = ParsePlace(filter.part.at);
  if (!place.ok()) return place.status();
  if (!reader.identity()) return absl::InvalidArgumentError("a stack needs a file, not a stream");
  const auto run = IndexedRun::Open(reader, filter.part.threads);
  if (!run.ok()) return run.status();
  absl::StatusOr<Cursor> cursor = FindOne(**run, *place, filter.rule);
  if (!cursor.ok()) return cursor.status();
  const Program& program = (*run)->program();
  Batch& batch = outlet.batch();
  for (const PlacedFrame& frame : FramesOf(*cursor)) {
    const MethodInfo& method = program.Method(frame.method);
    batch.classes.emplace_back(method.class_id, program.Class(method.class_id));
    batch.methods.emplace_back(frame.method, method);
    outlet.AddRow(
        {frame.method, frame.offset ? PlaceOf(program, {frame.method, *frame.offset}).line : 0,
         outlet.AddText(frame.place),
         outlet.AddText(frame.arguments ? "[" + ValuesAsJson(program, *frame.arguments) + "]"
                                        : "")});
  }
  if (!(*run)->status().ok()) return (*run)->status();
  const auto& problems = (*run)->index().problems();
  Coverage coverage;
  coverage.problems.assign(problems.begin(), problems.end());
  return coverage;
}

}  // namespace startrail::python
