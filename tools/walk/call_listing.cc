#include "tools/walk/call_listing.h"

#include <algorithm>

#include "tools/analyzer/model/values.h"
#include "tools/walk/stacks.h"

namespace startrail {
namespace {

class CallLister {
 public:
  CallLister(Cursor cursor, const ListingLimits& limits)
      : cursor_(std::move(cursor)),
        run_(cursor_.run()),
        limits_(limits),
        is_own_([this](MethodId id) {
          return limits_.spaces.Contains(Space::kApp, run_.program().ClassOf(id));
        }) {}

  ListedCall List(size_t depth) {
    cursor_.FindEntries(depth);
    const CursorFrame frame = cursor_.stack()[depth - 1];
    ListedCall call{.method = frame.method, .place = PlaceOfCall(run_, frame)};
    if (frame.entry) call.arguments = ArgumentsAt(Cursor(run_, frame.entry->moment));
    first_section_ = run_.replayed_sections();
    AddRun(call, depth, 0, frame.entry ? frame.entry->before : cursor_.work());
    return call;
  }

 private:
  // Leaves the cursor at the call's exit.
  void AddRun(ListedCall& call, size_t depth, size_t level, ThreadWork before) {
    const bool hides_library = !limits_.with_library && !is_own_(call.method) &&
                               (level > 0 || limits_.hides_first_library);
    bool lists = level < limits_.depth && call.more.empty();
    // The cursor may start at a callee's entry.
    if (lists && cursor_.Is(SectionEvent::kEnter) && level == 0 && cursor_.stack().size() > depth)
      lists = AddCallee(call, level);
    std::optional<std::string> result;
    while (!is_lost_ && (!cursor_.Is(SectionEvent::kExit) || cursor_.stack().size() != depth)) {
      if (lists && cursor_.Is(SectionEvent::kTurnEnd) && IsOverLimit(level) && hides_library) {
        lists = false;
        call.more = PlaceOfMoment(cursor_);
      }
      const Turn& turn = cursor_.turn();
      if (!cursor_.Next(!lists          ? depth
                        : hides_library ? Cursor::kAnyDepth
                                        : depth + 1) ||
          cursor_.stack().size() < depth ||
          (&turn != &cursor_.turn() && cursor_.turn().restarts &&
           cursor_.turn().least_depth < depth)) {
        is_lost_ = true;
      } else if (cursor_.Is(SectionEvent::kEnter)) {
        if (lists && (hides_library ? is_own_(cursor_.stack().back().method)
                                    : cursor_.stack().size() == depth + 1)) {
          lists = AddCallee(call, level);
        }
      } else if (const std::optional<Record> record = cursor_.RecordIf(kResultRecord)) {
        if (MethodId{record->Get("method_id").number} == call.method)
          result = record->Get("values").bytes;
      }
    }
    const bool throws = !is_lost_ && cursor_.event().first != 0;
    if (call.runs++ == 0 && !is_lost_ && !throws) call.result = std::move(result);
    call.thrown += throws ? 1 : 0;
    call.unfinished += is_lost_ ? 1 : 0;
    call.cost = call.cost + (cursor_.work() - before);
  }

  bool IsOverLimit(size_t level) const {
    return run_.replayed_sections() - first_section_ > limits_.sections / (level == 0 ? 1 : 3);
  }

  // False if the limits leave it out.
  bool AddCallee(ListedCall& call, size_t level) {
    const size_t depth = cursor_.stack().size();
    const CursorFrame frame = cursor_.stack().back();
    const MethodId caller = cursor_.stack()[depth - 2].method;
    const std::optional<uint16_t> site = cursor_.OffsetOf(depth - 2);
    const bool loads = limits_.folds_repeats && !limits_.with_library && loads_(frame.method);
    const auto is_repeat = [&](const ListedCall& known) {
      return loads ? known.is_loading
                   : known.method == frame.method && (caller != call.method || known.site == site);
    };
    auto callee =
        limits_.folds_repeats ? std::ranges::find_if(call.callees, is_repeat) : call.callees.end();
    if (IsOverLimit(level) ||
        (callee == call.callees.end() && call.callees.size() >= limits_.callees)) {
      call.more = PlaceOfCall(run_, frame);
      return false;
    }
    if (callee == call.callees.end()) {
      callee = call.callees.insert(callee, {.method = frame.method,
                                            .caller = caller,
                                            .site = site,
                                            .is_loading = loads,
                                            .place = PlaceOfCall(run_, frame),
                                            .arguments = ArgumentsAt(cursor_)});
    }
    AddRun(*callee, depth, level + 1, frame.entry.value_or(CursorFrame::Entry()).before);
    return true;
  }

  Cursor cursor_;
  IndexedRun& run_;
  const ListingLimits& limits_;
  const MethodTest is_own_;
  const MethodTest loads_{[this](MethodId id) {
    const std::string& owner = run_.program().ClassOf(id).name;
    const std::string& name = run_.program().Method(id).name;
    return !is_own_(id) &&
           (name == "<clinit>" || name == "loadClass" || name == "checkPackageAccess" ||
            owner == "java.lang.invoke.MethodHandleNatives");
  }};
  uint64_t first_section_ = 0;
  bool is_lost_ = false;  // the thread's flow has ended, or has a gap
};

}  // namespace

ListedCall ListCall(Cursor cursor, size_t depth, const ListingLimits& limits) {
  return CallLister(std::move(cursor), limits).List(depth);
}

}  // namespace startrail
