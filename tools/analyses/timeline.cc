#include "tools/analyses/timeline.h"

#include <algorithm>

#include "tools/analyses/costs.h"

namespace startrail {

std::optional<uint64_t> TimeOf(const Record& record) {
  for (size_t i = 0; i < record.values.size(); ++i) {
    if (record.type->fields[i].role == FieldRole::kTime) return record.values[i].number;
  }
  return std::nullopt;
}

TimelineShard::TimelineShard(const TraceView& trace, Labels& labels, uint64_t start)
    : tables_(trace.program.tables()),
      labels_(labels),
      has_stacks_(HasCallStacks(trace.header.schema)),
      has_clock_(CheckMeasure(trace.header.schema, kByTime).ok()),
      time_(start) {}

void TimelineShard::OnRecord(const Record& record) {
  if (const std::optional<uint64_t> time = TimeOf(record)) Reach(*time);
}

void TimelineShard::OnEnter(MethodId method) {
  if (!has_stacks_) return;
  frames_.push_back(labels_.Of(method));
  if (frames_.back() != Labels::kNone) Add(frames_.back());
}

void TimelineShard::OnExit(MethodId /*method*/, bool /*by_exception*/) {
  if (has_stacks_) OnAbandon(frames_.size() - 1);
}

void TimelineShard::OnAbandon(size_t frames_left) {
  for (; frames_.size() > frames_left; frames_.pop_back()) {
    if (frames_.back() != Labels::kNone) Add(Labels::kNone);
  }
}

void TimelineShard::Reach(uint64_t time) {
  time = std::max(time, time_);
  const double pace = static_cast<double>(time - time_) / static_cast<double>(work_ + 1);
  for (const Step& step : steps_) {
    const uint64_t at = time_ + static_cast<uint64_t>(pace * static_cast<double>(step.work));
    step.label == Labels::kNone ? End(at) : Begin(step.label, at);
  }
  steps_.clear();
  work_ = 0;
  time_ = time;
}

void TimelineShard::EndAt(uint64_t time) {
  Reach(time);
  OnAbandon(0);
  Reach(time);
}

void TimelineShard::Relabel(absl::FunctionRef<void(Labels::Id&)> replace) {
  std::ranges::for_each(frames_, replace);
  std::ranges::for_each(steps_, replace, &Step::label);
}

void TimelineShard::Add(Labels::Id label) {
  if (!has_clock_) return steps_.push_back({label, ++work_});
  label == Labels::kNone ? End(time_) : Begin(label, time_);
}

}  // namespace startrail
