#include "tools/walk/first_difference.h"

#include <algorithm>
#include <future>
#include <set>

#include "spec/spec.h"
#include "tools/analyzer/model/needs.h"
#include "tools/walk/step_digests.h"

namespace startrail {
namespace {

// Of the series that differ, only so many are looked into: those whose difference can be earliest.
constexpr size_t kMostSeries = 8;

// Gives the steps of a series one by one, as the digests have them.
class StepSource {
 public:
  // Starts at the step with that number, which has a mark.
  StepSource(IndexedRun& run, const StepRule::Options& options, StepSeries::Kind kind,
             const StepSeries* series, uint64_t first)
      : rule_(run.program(), options),
        kind_(kind),
        is_own_([this](MethodId id) { return rule_.Describe(id).is_own; }) {
    if (series == nullptr) return;
    const StepSeries::Mark& mark = series->marks[first / series->block];
    const int section = run.SectionOfChunk(mark.chunk);
    const std::shared_ptr<const SectionEvents> held = run.Events(section);
    const auto turn = std::ranges::find_if(held->turns, [&](const Turn& candidate) {
      return candidate.chunk == mark.chunk && !candidate.restarts;
    });
    if (turn == held->turns.end()) return;
    cursor_.emplace(run, section, turn - held->turns.begin());
    FindScope();
    left_ = series->steps - mark.before_chunk;
    to_pass_ = first - mark.before_chunk;
  }

  void ChooseClass(std::string name) { class_name_ = std::move(name); }

  // False at the end.
  bool Next() {
    for (; to_pass_ > 0 && Advance(); --to_pass_) {
    }
    return Advance();
  }
  uint64_t step() const { return steps_[next_ - 1].first; }
  Moment moment() const {
    return {cursor_->moment().section, cursor_->moment().event, steps_[next_ - 1].second};
  }

 private:
  bool Advance() {
    if (!cursor_ || left_ == 0) return false;
    while (next_ == steps_.size()) {
      const bool leaves_scope =
          has_moved_ && (cursor_->Is(SectionEvent::kTurnEnd) ||
                         (cursor_->Is(SectionEvent::kExit) && cursor_->stack().size() == scope_));
      if (!cursor_->Next(Cursor::kAnyDepth, kind_ == StepSeries::kValues ? nullptr : &is_own_))
        return false;
      has_moved_ = true;
      if (std::exchange(era_, cursor_->era()) != cursor_->era()) rule_.ForgetIds();
      if (leaves_scope || (cursor_->Is(SectionEvent::kEnter) &&
                           rule_.Describe(cursor_->stack().back().method).loads))
        FindScope();
      ListSteps();
    }
    ++next_;
    --left_;
    return true;
  }

  void FindScope() {
    const std::vector<CursorFrame>& stack = cursor_->stack();
    for (scope_ = stack.size(); scope_ > 0 && !rule_.Describe(stack[scope_ - 1].method).loads;)
      --scope_;
  }

  bool IsInSeries() {
    if (kind_ != StepSeries::kInitialiser || scope_ == 0)
      return (kind_ == StepSeries::kInitialiser) == (scope_ != 0);
    const MethodId method = cursor_->stack()[scope_ - 1].method;
    return rule_.Describe(method).key ==
           StepRule::KeyOf(class_name_, {.name = "<clinit>", .descriptor = "()V"});
  }

  void ListSteps() {
    using enum SectionEvent::Kind;
    steps_.clear();
    next_ = 0;
    const SectionEvent& event = cursor_->event();
    if (!IsInSeries()) return;
    if (kind_ == StepSeries::kValues) {
      const uint64_t step = event.kind == kRecord ? rule_.StepOf(cursor_->record()) : 0;
      if (step != 0) steps_.emplace_back(step, Moment::kLast);
      return;
    }
    const MethodId method =
        cursor_->stack().empty() ? MethodId::kNone : cursor_->stack().back().method;
    if (method == MethodId::kNone || !is_own_(method)) return;
    if (rule_.options().by_instructions) {
      if (event.kind != kRun || !cursor_->program().Expand(event.token, path_)) return;
      for (uint32_t i = event.first; i < path_.size(); ++i)
        steps_.emplace_back(rule_.StepOf(method, path_[i]->offset), i);
    } else if (event.kind == kEnter || event.kind == kExit) {
      const uint32_t exit = event.first != 0 ? StepRule::kExitByException : StepRule::kExit;
      steps_.emplace_back(rule_.StepOf(method, event.kind == kEnter ? StepRule::kEntry : exit),
                          Moment::kLast);
    }
  }

  StepRule rule_;
  const StepSeries::Kind kind_;
  const MethodTest is_own_;
  std::string class_name_;
  std::optional<Cursor> cursor_;
  bool has_moved_ = false;
  int era_ = 0;
  size_t scope_ = 0;  // the depth of the innermost frame that loads a class; 0 for none
  uint64_t left_ = 0;
  uint64_t to_pass_ = 0;
  std::vector<std::pair<uint64_t, uint32_t>> steps_;  // of the event, with their places in it
  size_t next_ = 0;
  std::vector<const Instruction*> path_;
};

struct Candidate {
  StepSeries::Key key;
  std::array<const StepSeries*, 2> series;
  uint64_t first = 0;  // a marked step, before which they are the same
  uint64_t chunk = 0;  // that has it
};

std::optional<Candidate> Compare(const StepSeries::Key& key, const std::array<RunSteps, 2>& runs) {
  Candidate candidate{key, {}};
  for (size_t side = 0; side < 2; ++side) {
    const auto found = runs[side].series.find(key);
    if (found != runs[side].series.end()) candidate.series[side] = &found->second;
  }
  const auto [first, second] = candidate.series;
  if (first == nullptr || second == nullptr) {
    // An initialiser or a value that only one run has follows from another difference.
    if (std::get<StepSeries::Kind>(key) != StepSeries::kThread ||
        !runs[first == nullptr ? 0 : 1].is_whole)
      return std::nullopt;
    candidate.chunk = (first != nullptr ? first : second)->marks.front().chunk;
    return candidate;
  }
  if (first->steps == second->steps && first->hash == second->hash) return std::nullopt;
  const uint64_t block = std::max(first->block, second->block);
  const auto mark = [](const StepSeries* series, uint64_t step) {
    return series->marks[step / series->block];
  };
  uint64_t same = 0;
  while (same + block < std::min(first->steps, second->steps) &&
         mark(first, same + block).hash == mark(second, same + block).hash) {
    same += block;
  }
  // The last step in common may be in the block before.
  candidate.first = same - std::min(same, block);
  candidate.chunk = mark(first, same).chunk;
  return candidate;
}

bool AreValuesOfOneCall(const std::array<IndexedRun*, 2>& runs, const Difference& difference) {
  std::set<std::string> names;
  for (size_t side = 0; side < 2; ++side) {
    const std::optional<Moment> moment = difference.sides[side].next;
    if (!moment) return false;
    const Cursor cursor(*runs[side], *moment);
    names.insert(cursor.record().type->name +
                 runs[side]->program().FullName(MethodId{cursor.record().Get("method_id").number}));
  }
  return names.size() == 1;
}

std::optional<Difference> LookInto(const Candidate& candidate,
                                   const std::array<IndexedRun*, 2>& runs,
                                   const StepRule::Options& options) {
  const auto& [kind, name, number] = candidate.key;
  std::array sources = {StepSource(*runs[0], options, kind, candidate.series[0], candidate.first),
                        StepSource(*runs[1], options, kind, candidate.series[1], candidate.first)};
  for (StepSource& source : sources) source.ChooseClass(name);
  const size_t known = candidate.series[0] != nullptr ? 0 : 1;
  Difference difference{kind == StepSeries::kValues,
                        runs[known]->program().Thread(candidate.series[known]->thread).name,
                        {}};
  std::array<bool, 2> has{};
  while (true) {
    has = {sources[0].Next(), sources[1].Next()};
    if (!has[0] || !has[1] || sources[0].step() != sources[1].step()) break;
    for (size_t side = 0; side < 2; ++side) difference.sides[side].at = sources[side].moment();
  }
  for (size_t side = 0; side < 2; ++side) {
    if (has[side]) difference.sides[side].next = sources[side].moment();
    // A thread that the JVM's end has stopped might have gone on in the same way.
    if (!has[side] && candidate.series[side] != nullptr && candidate.series[side]->is_cut)
      return std::nullopt;
  }
  if (!difference.is_value) return has[0] || has[1] ? std::optional(difference) : std::nullopt;
  if (!AreValuesOfOneCall(runs, difference)) return std::nullopt;
  for (Difference::Side& side : difference.sides) side.at = side.next;
  return difference;
}

Moment OrderOf(const Difference& difference) {
  const Difference::Side& side = difference.sides[0];
  return side.at.value_or(side.next.value_or(Moment{INT32_MAX}));
}

std::vector<MethodPattern> ValuesOf(const IndexedRun& run) {
  return ParseSpec(run.trace().header().expanded_spec, "").value_or(Spec()).values.patterns;
}

}  // namespace

absl::StatusOr<std::vector<Difference>> FindFirstDifferences(const std::array<IndexedRun*, 2>& runs,
                                                             const SpaceRule& spaces) {
  const StepRule::Options options{
      spaces,
      std::ranges::all_of(runs,
                          [](auto* run) { return IsRecorded(run->schema(), "InstructionStart"); }),
      ValuesOf(*runs[0]) == ValuesOf(*runs[1])};
  const auto digest = [&](const IndexedRun* run) -> absl::StatusOr<RunSteps> {
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = run->trace().ReadFrom({});
    return reader.ok() ? DigestSteps(**reader, options, {run->thread_globs()}) : reader.status();
  };
  std::future<absl::StatusOr<RunSteps>> beside = std::async(std::launch::async, digest, runs[1]);
  absl::StatusOr<RunSteps> first = digest(runs[0]);
  absl::StatusOr<RunSteps> second = beside.get();
  if (!first.ok() || !second.ok()) return first.ok() ? second.status() : first.status();
  const std::array<RunSteps, 2> steps = {*std::move(first), *std::move(second)};
  if (steps[0].series.empty() && steps[1].series.empty())
    return absl::NotFoundError("neither trace has any code of the application");

  std::set<StepSeries::Key> keys;
  for (const RunSteps& run : steps) {
    for (const auto& [key, series] : run.series) keys.insert(key);
  }
  std::vector<Candidate> candidates;
  for (const StepSeries::Key& key : keys) {
    if (std::optional<Candidate> candidate = Compare(key, steps)) candidates.push_back(*candidate);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::chunk);
  std::vector<Difference> found;
  for (const Candidate& candidate : candidates) {
    const bool is_value = std::get<StepSeries::Kind>(candidate.key) == StepSeries::kValues;
    if (std::ranges::count(found, is_value, &Difference::is_value) == kMostSeries) continue;
    if (const auto difference = LookInto(candidate, runs, options)) found.push_back(*difference);
  }
  std::ranges::stable_sort(found, {}, OrderOf);
  std::set<bool> kinds;
  std::erase_if(found,
                [&](const Difference& other) { return !kinds.insert(other.is_value).second; });
  for (const IndexedRun* run : runs) {
    if (!run->status().ok()) return run->status();
  }
  return found;
}

}  // namespace startrail
