#include "tools/walk/chosen_call.h"

#include "absl/strings/str_cat.h"
#include "tools/walk/place_finder.h"

namespace startrail {
namespace {

// Of its method on its thread, up to and with that entry.
uint64_t CountCalls(const Cursor& entry) {
  IndexedRun& run = entry.run();
  const MethodId method = entry.stack().back().method;
  const MethodTest is_same([&](MethodId other) { return other == method; });
  uint64_t calls = 0;
  for (const IndexedRun::Visit& visit : run.VisitsOf(entry.thread())) {
    if (visit.section > entry.moment().section || !run.MayRun(visit, is_same)) continue;
    const std::shared_ptr<const SectionEvents> held = run.Events(visit.section);
    for (uint32_t turn = 0; turn < held->turns.size(); ++turn) {
      if (held->turns[turn].thread != entry.thread()) continue;
      for (Cursor at(run, visit.section, turn); at.NextInTurn() && at.moment() <= entry.moment();)
        calls += at.Is(SectionEvent::kEnter) && at.stack().back().method == method ? 1 : 0;
    }
  }
  return calls;
}

}  // namespace

absl::Status ChooseCall(const TraceReader& reader, RunPart& part) {
  if (part.at.empty()) return absl::OkStatus();
  const absl::StatusOr<Place> place = ParsePlace(part.at);
  if (!place.ok()) return place.status();
  const absl::StatusOr<std::unique_ptr<TraceReader>> second = reader.ReadFrom({});
  if (!second.ok()) {
    // A stream has no index, so its calls are counted as they come.
    if (place->kind != Place::kCall || place->number == Place::kLast || place->bytecodes != 0)
      return absl::InvalidArgumentError("in a stream, --at takes only a call, such as a.B.parse#3");
    part.call = {place->name, place->number};
    return absl::OkStatus();
  }
  const auto run = IndexedRun::Open(**second, part.threads);
  if (!run.ok()) return run.status();
  absl::StatusOr<Cursor> cursor = FindOne(**run, *place, {});
  const auto explain = [&](const absl::Status& status) {
    const auto& problems = (*run)->index().problems();
    return problems.empty()
               ? status
               : absl::DataLossError(absl::StrCat(problems[0], "; ", status.message()));
  };
  if (!cursor.ok()) return explain(cursor.status());
  if (!cursor->stack().empty()) cursor->FindEntries(cursor->stack().size());
  const auto entry = cursor->stack().empty() ? std::nullopt : cursor->stack().back().entry;
  if (!entry)
    return explain(absl::NotFoundError("--at: the call at that place began before the trace"));
  const Cursor start(**run, entry->moment);
  const Turn& turn = start.turn();
  const bool has_graph = (*run)->schema().Find("ObjectGraph") != nullptr;
  part.call = {"*",
               entry->before.calls - turn.before.calls + 1,
               {{turn.thread, turn.chunk, turn.state, start.stack().back().method,
                 has_graph ? CountCalls(start) : 0}}};
  return (*run)->status();
}

}  // namespace startrail
