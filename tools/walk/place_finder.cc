#include "tools/walk/place_finder.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/units.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/source_places.h"
#include "tools/analyzer/model/needs.h"
#include "tools/analyzer/model/pattern_matches.h"
#include "tools/analyzer/model/run_part.h"
#include "tools/analyzer/seek/index_builder.h"
#include "tools/walk/line_entries.h"
#include "tools/walk/throw_counts.h"

namespace startrail {
namespace {

using Found = absl::StatusOr<Moment>;
using Visit = IndexedRun::Visit;

absl::Status Lacks(const IndexedRun& run, std::span<const Need> needs) {
  return RefuseIfUnmet(UnmetNeeds(run.schema(), needs));
}

// `count` gives the number in a section, and `list` their moments.
template <typename Count, typename List>
Found FindNth(const IndexedRun& run, uint64_t number, const char* unit, const std::string& of,
              Count count, List list) {
  const int sections = run.index().sections_size();
  const bool last = number == Place::kLast;
  uint64_t seen = 0;
  for (int i = 0; i < sections && run.status().ok(); ++i) {
    const int section = last ? sections - 1 - i : i;
    const uint64_t own = count(section);
    if (own != 0 && (last || seen + own >= number)) {
      const std::vector<Moment> moments = list(section);
      if (moments.size() != own) return absl::DataLossError("the trace does not match its index");
      return last ? moments.back() : moments[number - seen - 1];
    }
    seen += own;
  }
  return absl::NotFoundError(absl::StrCat("the trace has ", WithSeparators(seen), " ", unit,
                                          seen == 1 ? " of " : "s of ", of,
                                          run.thread_globs().empty() ? "" : " on these threads"));
}

Found FindCallOf(IndexedRun& run, const Place& place, Program::MethodChoice is_wanted) {
  const std::vector<MethodId> methods = run.program().FindMethods(is_wanted);
  const auto list = [&](int section) {
    std::vector<Moment> moments;
    const std::shared_ptr<const SectionEvents> held = run.Events(section);
    for (uint32_t i = 0; i < held->events.size(); ++i) {
      const SectionEvent& event = held->events[i];
      if (event.kind == SectionEvent::kEnter &&
          std::ranges::binary_search(methods, (*held->tables)[event.token].method)) {
        moments.push_back({section, i});
      }
    }
    return moments;
  };
  return FindNth(
      run, place.number, "call", place.name,
      [&](int section) { return run.CallsIn(section, methods); }, list);
}

Found FindCall(IndexedRun& run, const Place& place) {
  const std::vector<std::string> globs = {place.name};
  Found found = FindCallOf(run, place, [&](const Program& block, MethodId id) {
    return MatchesMethod(globs, block, id);
  });
  const absl::Status named = found.ok() ? absl::OkStatus() : CheckMethods("", globs, run.program());
  if (named.ok()) return found;
  return absl::NotFoundError(absl::StripLeadingAsciiWhitespace(named.message()));
}

Found FindThrowOf(IndexedRun& run, const Place& place) {
  if (absl::Status status = Lacks(run, std::array{Need{kThrowRecord, "class_id"}}); !status.ok())
    return status;
  PatternMatches matches("", "class", {place.name}, GlobMode::kClassName);
  std::set<std::string> names;
  const auto is_named = [&](const ClassInfo& info) {
    return matches.Matches({info.name, info.name.substr(info.name.find_last_of(".$") + 1)});
  };
  // No class that was thrown is forgotten, nor are its ancestors.
  for (const auto& [id, info] : run.program().classes()) {
    if (is_named(info)) names.insert(info.name);
  }
  if (names.empty() && !run.program().AnyClass(is_named)) {
    return absl::NotFoundError(
        absl::StrCat("the trace has 0 throws of that, as", matches.Check().message()));
  }
  ThrowCounts throws(run, std::move(names));
  return FindNth(
      run, place.number, "throw", place.name, [&](int section) { return throws.CountIn(section); },
      [&](int section) { return throws.ListIn(section); });
}

// The index has no counts of lines, so this replays each section in which the line's method runs.
Found FindLine(IndexedRun& run, const Place& place) {
  if (absl::Status status = Lacks(run, std::array{kNeedInstructionOrder}); !status.ok())
    return status;
  PatternMatches files("", "source file", {place.name}, GlobMode::kExact);
  const auto is_at_line = [&](const Program& block, MethodId id) {
    const ClassFile* const file = block.FileOf(block.Method(id).class_id);
    const std::string path = file == nullptr ? "" : SourcePathOf(*file);
    const MethodCode* const code =
        files.Matches({path.substr(path.rfind('/') + 1), path}) ? block.CodeOf(id) : nullptr;
    return code != nullptr && std::ranges::count(LineNumbers(*code->file, *code), place.line) != 0;
  };
  const std::vector<MethodId> methods = run.program().FindMethods(is_at_line, /*with_files=*/true);
  if (const absl::Status status = files.Check(); !status.ok())
    return absl::NotFoundError(absl::StripLeadingAsciiWhitespace(status.message()));
  if (methods.empty())
    return absl::NotFoundError(absl::StrCat(place.name, " has no code at line ", place.line));

  LineEntries lines;
  const MethodTest has_line([&](MethodId id) { return std::ranges::binary_search(methods, id); });
  std::vector<bool> may_have(run.index().sections_size());
  for (const auto& [thread, visits] : run.threads()) {
    for (const Visit& visit : visits)
      may_have[visit.section] = may_have[visit.section] || run.MayRun(visit, has_line);
  }
  std::vector<Moment> moments;
  const auto count = [&](int section) {
    moments.clear();
    const size_t turns = may_have[section] ? run.Events(section)->turns.size() : 0;
    for (uint32_t turn = 0; turn < turns; ++turn) {
      for (Cursor cursor(run, section, turn); cursor.NextInTurn();) {
        if (!cursor.Is(SectionEvent::kRun) || !has_line(cursor.stack().back().method)) continue;
        lines.ForEach(cursor, [&](uint32_t step, uint32_t line) {
          if (line == place.line) moments.push_back({section, cursor.moment().event, step});
          return true;
        });
      }
    }
    return moments.size();
  };
  return FindNth(run, place.number, "run", absl::StrCat(place.name, ":", place.line), count,
                 [&](int /*section*/) { return moments; });
}

// The thread's instruction with that number, from 1.
Found FindInstruction(IndexedRun& run, ThreadId thread, uint64_t number) {
  const std::span<const Visit> visits = run.VisitsOf(thread);
  if (number == 0 || number > run.WorkOf(thread).bytecodes)
    return absl::NotFoundError("its thread does not run that many bytecodes");
  const int section =
      std::prev(std::ranges::lower_bound(visits, number, {}, [](const Visit& visit) {
        return visit.before.bytecodes;
      }))->section;
  const std::shared_ptr<const SectionEvents> held = run.Events(section);
  for (uint32_t turn = held->turns.size(); turn-- > 0;) {
    if (held->turns[turn].thread != thread || held->turns[turn].before.bytecodes >= number)
      continue;
    for (Cursor cursor(run, section, turn); cursor.NextInTurn();) {
      if (cursor.work().bytecodes < number) continue;
      const uint32_t length = cursor.tables()[cursor.event().token].instructions;
      return Moment{section, cursor.moment().event,
                    static_cast<uint32_t>(length - 1 - (cursor.work().bytecodes - number))};
    }
  }
  return absl::DataLossError("the trace does not match its index");
}

// The thread's last clock reading up to that time, or at the end, the last thing that it did.
std::optional<Moment> FindTime(IndexedRun& run, ThreadId thread, int section, uint64_t time,
                               bool at_end) {
  std::optional<Moment> found;
  const std::shared_ptr<const SectionEvents> held = run.Events(section);
  for (uint32_t number = 0; number < held->turns.size(); ++number) {
    const Turn& turn = held->turns[number];
    if (turn.thread != thread) continue;
    if (turn.restarts ? found.has_value() : turn.first_time.value_or(UINT64_MAX) > time) continue;
    for (Cursor cursor(run, section, number); cursor.NextInTurn();) {
      const bool is_later =
          cursor.Is(SectionEvent::kRecord) && ClockOf(cursor.record()).value_or(0) > time;
      if (is_later || (cursor.Is(SectionEvent::kTurnEnd) && (!at_end || !cursor.stack().empty())) ||
          (at_end && cursor.Is(SectionEvent::kExit) && cursor.stack().size() == 1)) {
        found = cursor.moment();
      }
      if (is_later) break;
    }
  }
  return found && !Cursor(run, *found).stack().empty() ? found : std::nullopt;
}

absl::StatusOr<std::vector<Moment>> FindTimes(IndexedRun& run, const Place& place) {
  const bool at_end = place.kind == Place::kEnd;
  const uint64_t time = at_end ? run.index().end_time() : place.number;
  if (time > run.index().end_time())
    return absl::NotFoundError("the trace ends at " + ReadableDuration(run.index().end_time()));
  std::set<std::pair<int, ThreadId>> wanted;
  for (const auto& [thread, visits] : run.threads()) {
    const auto visit = std::find_if(visits.rbegin(), visits.rend(), [&](const Visit& candidate) {
      return candidate.activity->first_time() <= time;
    });
    if (visit != visits.rend() && (at_end || visit->activity->idle_from() > time))
      wanted.emplace(visit->section, thread);
  }
  std::vector<Moment> moments;
  for (const auto& [section, thread] : wanted) {
    if (const auto found = FindTime(run, thread, section, time, at_end)) moments.push_back(*found);
  }
  if (moments.empty()) return absl::NotFoundError("no thread is in a traced method there");
  return moments;
}

absl::StatusOr<std::vector<Moment>> FindAny(IndexedRun& run, const Place& place) {
  if (place.kind == Place::kTime || place.kind == Place::kEnd) return FindTimes(run, place);
  Found found = place.kind == Place::kCall    ? FindCall(run, place)
                : place.kind == Place::kThrow ? FindThrowOf(run, place)
                : place.kind == Place::kLine
                    ? FindLine(run, place)
                    : FindInstruction(run, ThreadId{ParseWholeNumber(place.name).value_or(0)},
                                      std::max<uint64_t>(place.bytecodes, 1));
  if (found.ok() && place.bytecodes != 0 && place.kind != Place::kThreadStart) {
    const Cursor start(run, *found);
    const uint64_t done = start.work().bytecodes;
    found = FindInstruction(run, start.thread(), done + std::min(place.bytecodes, ~done));
  }
  if (!found.ok()) return found.status();
  return std::vector{*found};
}

}  // namespace

absl::StatusOr<std::vector<Moment>> FindMoments(IndexedRun& run, const Place& place) {
  if (absl::Status status = RunPart{run.thread_globs()}.Check(run.program()); !status.ok())
    return status;
  absl::StatusOr<std::vector<Moment>> moments = FindAny(run, place);
  if (!run.status().ok()) return run.status();
  if (moments.ok()) return moments;
  return absl::Status(moments.status().code(), absl::StrCat("--at: ", moments.status().message()));
}

absl::StatusOr<Cursor> FindOne(IndexedRun& run, const std::optional<Place>& place,
                               const SpaceRule& spaces) {
  const Program& program = run.program();
  const auto is_own_in = [&](const Program& block, MethodId id) {
    return spaces.Contains(Space::kApp, block.ClassOf(id));
  };
  const auto is_own = [&](MethodId id) { return is_own_in(program, id); };
  if (!place) {
    if (absl::Status status = RunPart{run.thread_globs()}.Check(program); !status.ok())
      return status;
    const Place first{Place::kCall, "the application", 1};
    Found found = FindCallOf(run, first, [&](const Program& block, MethodId id) {
      return block.Method(id).name == "main" && is_own_in(block, id);
    });
    if (!found.ok()) found = FindCallOf(run, first, is_own_in);
    if (!found.ok()) return found.status();
    return Cursor(run, *found);
  }
  const absl::StatusOr<std::vector<Moment>> moments = FindMoments(run, *place);
  if (!moments.ok()) return moments.status();
  std::optional<std::tuple<bool, ThreadId, Moment>> best;
  for (const Moment moment : *moments) {
    const Cursor cursor(run, moment);
    const std::tuple rank(std::ranges::none_of(cursor.stack(), is_own, &CursorFrame::method),
                          cursor.thread(), moment);
    best = std::min(best.value_or(rank), rank);
  }
  return Cursor(run, std::get<Moment>(best.value_or(decltype(best)::value_type())));
}

std::optional<Moment> FindThrow(IndexedRun& run, Moment from, bool backwards) {
  ThrowCounts throws(run, std::nullopt);
  from.step = Moment::kLast;
  for (int section = from.section; section >= 0 && section < run.index().sections_size();
       section += backwards ? -1 : 1) {
    if (throws.CountIn(section) == 0) continue;
    std::vector<Moment> moments = throws.ListIn(section);
    std::erase_if(moments,
                  [&](Moment moment) { return backwards ? moment >= from : moment <= from; });
    if (!moments.empty()) return backwards ? moments.back() : moments.front();
  }
  return std::nullopt;
}

}  // namespace startrail
