#include "tools/viewer/queries/steps.h"

#include "absl/strings/strip.h"
#include "tools/analyses/source_places.h"
#include "tools/analyzer/model/values.h"
#include "tools/viewer/index/names.h"
#include "tools/walk/call_listing.h"
#include "tools/walk/place_finder.h"
#include "tools/walk/stacks.h"
#include "tools/walk/stepper.h"

namespace startrail::viewer {
namespace {

constexpr size_t kCalleesAtOnce = 100;
constexpr size_t kMostFrames = 500;

absl::StatusOr<Cursor> CursorAt(IndexedRun& run, const std::string& text, const SpaceRule& spaces) {
  const absl::StatusOr<Place> place = ParsePlace(text);
  if (!text.empty() && !place.ok()) return place.status();
  absl::StatusOr<Cursor> cursor =
      FindOne(run, text.empty() ? std::nullopt : std::optional(*place), spaces);
  if (cursor.ok() && cursor->stack().empty())
    return absl::NotFoundError("no call is under way there");
  if (cursor.ok()) return cursor;
  return absl::NotFoundError(absl::StripPrefix(cursor.status().message(), "--at: "));
}

void AddValues(JsonObject& out, const char* key, const Program& program,
               const std::optional<std::string>& values, const StepQueries::Request& request) {
  if (request.with_values && values) out.Add(key, EscapeText(ValuesAsText(program, *values)));
}

JsonObject DescribeCall(const IndexedRun& run, const ListedCall& call,
                        const StepQueries::Request& request) {
  JsonObject out;
  out.Add("place", call.place)
      .Add("name", DisplayName(run.NameOf(call.method)))
      .Add("bytecodes", call.cost.bytecodes)
      .Add("calls", call.cost.calls)
      .Add("ending", call.unfinished != 0 ? "did not end"
                     : call.thrown != 0   ? "threw"
                                          : "");
  AddValues(out, "values", run.program(), call.arguments, request);
  AddValues(out, "result", run.program(), call.result, request);
  return out;
}

}  // namespace

absl::Status StepQueries::Open(const TraceIndex& index) {
  if (run_ != nullptr) return run_->status();
  absl::StatusOr<std::unique_ptr<TraceReader>> reader = index.ReadAgain();
  if (!reader.ok()) return reader.status();
  reader_ = *std::move(reader);
  absl::StatusOr<std::unique_ptr<IndexedRun>> run =
      IndexedRun::Open(*reader_, index.part().threads);
  if (!run.ok()) return run.status();
  run_ = *std::move(run);
  spaces_ = index.spaces();
  return absl::OkStatus();
}

absl::StatusOr<std::string> StepQueries::Move(const Request& request, const std::string& move) {
  absl::StatusOr<Cursor> cursor = CursorAt(*run_, request.place, spaces_);
  if (!cursor.ok()) return cursor.status();
  const bool backwards = move.starts_with("back");
  std::optional<Moment> moment;
  if (move.ends_with("throw")) {
    moment = FindThrow(*run_, cursor->moment(), backwards);
    if (!moment)
      return absl::NotFoundError(backwards ? "no earlier exception" : "no later exception");
  } else {
    Stepper stepper(*run_, spaces_, request.with_library);
    const size_t own = cursor->stack().size();
    // A call is shown at its first line, so a step goes on from there.
    if (Cursor first = *cursor; cursor->Is(SectionEvent::kEnter) && !stepper.IsAtLine(first) &&
                                stepper.Forward(first, own, own))
      *cursor = first;
    const size_t depth = move.ends_with("over")  ? own
                         : move.ends_with("out") ? own - 1
                                                 : Cursor::kAnyDepth;
    moment = backwards                         ? stepper.Back(*cursor, 1, depth)
             : stepper.Forward(*cursor, depth) ? std::optional(cursor->moment())
                                               : std::nullopt;
    if (!moment)
      return absl::NotFoundError(backwards ? "the thread has no earlier line"
                                           : "the thread has no later line");
  }
  Cursor arrived(*run_, *moment);
  return PlaceOfMoment(arrived);
}

absl::StatusOr<JsonObject> StepQueries::Describe(const Request& request) {
  absl::StatusOr<Cursor> cursor = CursorAt(*run_, request.place, spaces_);
  if (!cursor.ok()) return cursor.status();
  const Program& program = run_->program();
  std::vector<JsonObject> frames;
  for (const PlacedFrame& frame : FramesOf(*cursor)) {
    if (frames.size() == kMostFrames) break;
    const SourcePlace at = PlaceOf(program, {frame.method, frame.offset.value_or(0)});
    JsonObject& out = frames.emplace_back();
    out.Add("name", DisplayName(run_->NameOf(frame.method)))
        .Add("code",
             MethodName(program, frame.method) + "@" + std::to_string(frame.offset.value_or(0)))
        .Add("line", frame.offset ? DisplayName(at.FileAndLine()) : "")
        .Add("place", frame.place)
        .Add("own", spaces_.Contains(Space::kApp, program.ClassOf(frame.method)));
    AddValues(out, "values", program, frame.arguments, request);
  }
  JsonObject out;
  out.Add("place", PlaceOfMoment(*cursor))
      .Add("thread", DisplayName(program.Thread(cursor->thread()).name))
      .Add("frames", frames)
      .Add("hidesValues", !request.with_values && run_->schema().Find(kArgumentsRecord) != nullptr);
  if (const std::optional<Record> thrown = cursor->RecordIf("ExceptionThrow"))
    out.Add("thrown", DisplayName(program.Class(ClassId{thrown->Get("class_id").number}).name));
  AddValues(out, "message", program, MessageAt(*cursor), request);
  return out;
}

absl::StatusOr<JsonObject> StepQueries::ListCallees(const Request& request,
                                                    const std::string& from) {
  absl::StatusOr<Cursor> cursor = CursorAt(*run_, request.place, spaces_);
  if (!cursor.ok()) return cursor.status();
  const size_t depth = cursor->stack().size();
  if (!from.empty()) cursor = CursorAt(*run_, from, spaces_);
  if (!cursor.ok()) return cursor.status();
  if (cursor->stack().size() < depth) return absl::NotFoundError("that is no callee of this call");
  const ListedCall call = ListCall(*cursor, depth,
                                   {.depth = 1,
                                    .folds_repeats = false,
                                    .with_library = request.with_library,
                                    .hides_first_library = true,
                                    .spaces = spaces_,
                                    .callees = kCalleesAtOnce});
  std::vector<JsonObject> callees;
  for (const ListedCall& callee : call.callees)
    callees.push_back(DescribeCall(*run_, callee, request));
  return DescribeCall(*run_, call, request).Add("callees", callees).Add("more", call.more);
}

}  // namespace startrail::viewer
