#include "tools/analyzer/seek/cursor.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

using Visit = IndexedRun::Visit;

uint32_t FirstTurnOf(const SectionEvents& events, ThreadId thread) {
  const auto found = std::ranges::find(events.turns, thread, &Turn::thread);
  return found == events.turns.end() ? Turn::kNone : found - events.turns.begin();
}

uint32_t LastTurnOf(const SectionEvents& events, ThreadId thread) {
  const auto found =
      std::ranges::find(events.turns.rbegin(), events.turns.rend(), thread, &Turn::thread);
  return found == events.turns.rend() ? Turn::kNone : events.turns.rend() - found - 1;
}

}  // namespace

Cursor::Cursor(IndexedRun& run, int section, uint32_t turn) : run_(&run) {
  Begin(section, run.Events(section), turn, 0);
}

Cursor::Cursor(IndexedRun& run, Moment moment) : run_(&run) {
  std::shared_ptr<const SectionEvents> events = run.Events(moment.section);
  if (moment.event >= events->events.size()) {
    // The file has changed meanwhile, as the run's status says.
    events = std::make_shared<SectionEvents>(SectionEvents{
        {{0, SectionEvent::kTurnEnd}}, {Turn()}, {}, {}, {}, events->era, events->tables});
    moment.event = 0;
  }
  const auto after = std::ranges::upper_bound(events->turns, moment.event, {}, &Turn::begin);
  Begin(moment.section, events, after - events->turns.begin() - 1, 0);
  while (next_ <= moment.event) NextInTurn();
  step_ = moment.step;
}

void Cursor::Begin(int section, std::shared_ptr<const SectionEvents> events, uint32_t turn_number,
                   size_t kept) {
  section_ = section;
  events_ = std::move(events);
  tables_ = events_->tables.get();
  turn_ = turn_number;
  next_ = turn().begin;
  work_ = turn().before;
  const std::vector<Frame>& frames = turn().state.stack;
  stack_.resize(std::min(kept, turn().restarts ? turn().least_depth : frames.size()));
  stack_.resize(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    stack_[i].method = frames[i].method;
    stack_[i].last = frames[i].last;
  }
}

bool Cursor::NextInTurn() {
  using enum SectionEvent::Kind;
  if (next_ > turn().begin) {
    if (Is(kTurnEnd)) return false;
    if (Is(kExit)) stack_.pop_back();
    if (Is(kThrow) && event().first != 0)
      stack_.back().last = (*tables_)[event().token].entry_token();
  }
  step_ = Moment::kLast;
  const SectionEvent& now = events_->events[next_++];
  if (now.kind == kEnter || now.kind == kInherit) {
    if (!stack_.empty()) stack_.back().last = now.second;
    stack_.push_back({(*tables_)[now.token].method, now.token});
    if (now.kind == kInherit) return true;
    stack_.back().entry = {moment(), now.first, work_};
    ++work_.calls;
  } else if (now.kind != kOperand && !stack_.empty()) {
    previous_ = std::exchange(stack_.back().last, Token{now.token});
    if (now.kind == kRun) work_.bytecodes += (*tables_)[now.token].instructions - now.first;
  }
  return true;
}

bool Cursor::Next(size_t depth, const MethodTest* relevant) {
  return NextInTurn() || (NextTurn(depth, relevant) && NextInTurn());
}

bool Cursor::NextTurn(size_t depth, const MethodTest* relevant) {
  size_t kept = stack_.size();
  std::shared_ptr<const SectionEvents> events = events_;
  const std::span<const Visit> visits = run_->VisitsOf(thread());
  auto visit = std::ranges::upper_bound(visits, section_, {}, &Visit::section);
  for (auto [section, number] = std::pair(section_, turn().next);; ++visit) {
    for (; number != Turn::kNone; number = events->turns[number].next) {
      if (events->turns[number].least_depth < depth) {
        Begin(section, events, number, kept);
        return true;
      }
      kept = std::min(kept, events->turns[number].least_depth);
    }
    for (; visit != visits.end(); ++visit) {
      if (visit->activity->least_depth() < depth && (!relevant || run_->MayRun(*visit, *relevant)))
        break;
      kept = std::min(kept, visit->activity->least_depth());
    }
    if (visit == visits.end()) break;
    section = visit->section;
    events = run_->Events(section);
    number = FirstTurnOf(*events, thread());
  }
  work_ = run_->WorkOf(thread());
  return false;
}

bool Cursor::PreviousTurn(size_t depth, const MethodTest* relevant) {
  std::shared_ptr<const SectionEvents> events = events_;
  const std::span<const Visit> visits = run_->VisitsOf(thread());
  auto visit = std::ranges::lower_bound(visits, section_, {}, &Visit::section);
  for (auto [section, number] = std::pair(section_, turn().previous);;) {
    for (; number != Turn::kNone; number = events->turns[number].previous) {
      if (events->turns[number].least_depth >= depth) continue;
      Begin(section, events, number, 0);
      return true;
    }
    do {
      if (visit == visits.begin()) return false;
      --visit;
    } while (visit->activity->least_depth() >= depth ||
             (relevant != nullptr && !run_->MayRun(*visit, *relevant)));
    section = visit->section;
    events = run_->Events(section);
    number = LastTurnOf(*events, thread());
  }
}

// A frame was entered in the last turn in which the stack was too low to hold it.
void Cursor::FindEntries(size_t depth) {
  size_t unknown =
      std::ranges::find_if(stack_, [](auto& frame) { return frame.entry.has_value(); }) -
      stack_.begin();
  if (unknown < depth) return;
  Cursor earlier(*run_, moment());
  size_t least = turn().restarts ? turn().least_depth : turn().state.stack.size();
  for (Cursor scan(*run_, section_, turn_); scan.next_ < next_ - 1 && scan.NextInTurn();) {
    if (scan.Is(SectionEvent::kExit)) least = std::min(least, scan.stack_.size() - 1);
  }
  while (true) {
    for (; unknown > least; --unknown) {
      if (unknown <= earlier.stack_.size())
        stack_[unknown - 1].entry = earlier.stack_[unknown - 1].entry;
    }
    if (unknown < depth || !earlier.PreviousTurn(unknown)) return;
    while (earlier.NextInTurn()) {
    }
    least = earlier.turn().least_depth;
  }
}

std::optional<Record> Cursor::RecordIf(std::string_view type) const {
  if (!Is(SectionEvent::kRecord) || record().type->name != type) return std::nullopt;
  return record();
}

ThreadWork Cursor::work() const {
  if (step_ == Moment::kLast) return work_;
  return work_ - ThreadWork{(*tables_)[event().token].instructions - 1 - step_};
}

std::optional<uint16_t> Cursor::OffsetOf(size_t frame) const {
  if (frame + 1 == stack_.size()) {
    if (Is(SectionEvent::kEnter) || RecordIf("MethodArguments")) return 0;
    // Without paths, only this record tells.
    if (const std::optional<Record> thrown = RecordIf("ExceptionThrow");
        thrown && thrown->type->FindField("offset") &&
        MethodId{thrown->Get("method_id").number} == stack_.back().method) {
      return thrown->Get("offset").number;
    }
    std::vector<const Instruction*> path;
    if (step_ != Moment::kLast && program().Expand(event().token, path) && step_ < path.size())
      return path[step_]->offset;
  }
  const Token last = stack_[frame].last;
  return tables_->HasOffset(last) ? std::optional((*tables_)[last].offset) : std::nullopt;
}

}  // namespace startrail
