// Goes through one thread's events from any moment on, and keeps its call stack.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tools/analyzer/seek/indexed_run.h"

namespace startrail {

// One event, or one instruction of a path. They compare in the order of the trace.
struct Moment {
  static constexpr uint32_t kLast = UINT32_MAX;

  int section = 0;
  uint32_t event = 0;
  uint32_t step = kLast;  // in the path, from 0

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with zero for a pointer
  auto operator<=>(const Moment&) const = default;
};

struct CursorFrame {
  struct Entry {
    Moment moment;
    uint32_t number = 0;  // as in the event
    ThreadWork before;
  };

  MethodId method = MethodId::kNone;
  Token last = 0;
  std::optional<Entry> entry = {};  // unknown for a frame that is older than the cursor
};

class Cursor {
 public:
  static constexpr size_t kAnyDepth = SIZE_MAX;

  // Stands at that moment.
  Cursor(IndexedRun& run, Moment moment);
  // Stands before the first event of a turn, so call Next first.
  Cursor(IndexedRun& run, int section, uint32_t turn);

  // False at the end of the thread. At a turn's end it passes over what never has fewer frames than
  // `depth`, and over the sections that run no method that is `relevant`.
  bool Next(size_t depth = kAnyDepth, const MethodTest* relevant = nullptr);
  bool NextInTurn();
  // To the start of its turn.
  void Rewind() { Begin(section_, events_, turn_, 0); }
  // To the start of the thread's turn before this one. False if there is none.
  bool PreviousTurn(size_t depth = kAnyDepth, const MethodTest* relevant = nullptr);
  // Looks up the entries of the frames from that depth up, as far as the trace has them.
  void FindEntries(size_t depth = 1);
  void SetStep(uint32_t step) { step_ = step; }

  IndexedRun& run() const { return *run_; }
  // With the tables of its section, until another cursor is asked.
  const Program& program() const { return run_->ProgramFor(*events_); }
  const FlowTables& tables() const { return *tables_; }
  // A token means the same throughout one.
  int era() const { return events_->era; }
  const Turn& turn() const { return events_->turns[turn_]; }
  ThreadId thread() const { return turn().thread; }
  Moment moment() const { return {section_, next_ - 1, step_}; }
  const SectionEvent& event() const { return events_->events[next_ - 1]; }
  bool Is(SectionEvent::Kind kind) const { return event().kind == kind; }
  // Null unless the event is a record of that type.
  std::optional<Record> RecordIf(std::string_view type) const;
  Record record() const { return events_->RecordOf(event()); }
  // A frame is on it at its entry and at its exit.
  const std::vector<CursorFrame>& stack() const { return stack_; }
  // In a path, where its frame stood before that.
  Token previous() const { return previous_; }
  // Up to this moment, and with it.
  ThreadWork work() const;
  // Of the instruction at which a frame stands, if the trace tells.
  std::optional<uint16_t> OffsetOf(size_t frame) const;

 private:
  void Begin(int section, std::shared_ptr<const SectionEvents> events, uint32_t turn, size_t kept);
  bool NextTurn(size_t depth, const MethodTest* relevant);

  IndexedRun* run_;
  const FlowTables* tables_ = nullptr;
  std::shared_ptr<const SectionEvents> events_;
  int section_ = 0;
  uint32_t turn_ = 0;
  uint32_t next_ = 0;  // event
  uint32_t step_ = Moment::kLast;
  std::vector<CursorFrame> stack_;
  Token previous_ = 0;
  ThreadWork work_;
};

}  // namespace startrail
