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

TimelineShard::TimelineShard(const TraceView& trace, Labels& labels, const FlowDecoder& decoder,
                             uint64_t start)
    : tables_(trace.program.tables()),
      labels_(labels),
      stack_(decoder.stack()),
      has_stacks_(HasCallStacks(trace.header.schema)),
      has_clock_(CheckMeasure(trace.header.schema, kByTime).ok()),
      time_(start) {}

void TimelineShard::OnRecord(const Record& record) {
  if (const std::optional<uint64_t> time = TimeOf(record)) Reach(*time);
}

void TimelineShard::OnEnter(MethodId /*method*/) { CatchUp(stack_.size()); }

void TimelineShard::OnExit(MethodId /*method*/, bool /*by_exception*/) {
  CatchUp(stack_.size());
  if (has_stacks_) Pop();
}

void TimelineShard::OnPath(Token token, uint32_t skip) {
  CatchUp(stack_.size());
  work_ += tables_[token].instructions - skip;
}

// A call goes on across the start of a part.
void TimelineShard::OnRestart(const FlowDecoder::State* checkpoint) {
  size_t same = 0;
  while (checkpoint != nullptr && same < std::min(frames_.size(), checkpoint->stack.size()) &&
         labels_.Of(checkpoint->stack[same]) == frames_[same]) {
    ++same;
  }
  while (frames_.size() > same) Pop();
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
  CatchUp(stack_.size());
  Reach(time);
  while (!frames_.empty()) Pop();
  Reach(time);
}

void TimelineShard::CatchUp(size_t depth) {
  while (has_stacks_ && frames_.size() < depth) {
    frames_.push_back(labels_.Of(stack_[frames_.size()]));
    if (frames_.back() != Labels::kNone) Add(frames_.back());
  }
}

void TimelineShard::Pop() {
  if (frames_.back() != Labels::kNone) Add(Labels::kNone);
  frames_.pop_back();
}

void TimelineShard::Add(Labels::Id label) {
  if (!has_clock_) return steps_.push_back({label, ++work_});
  label == Labels::kNone ? End(time_) : Begin(label, time_);
}

}  // namespace startrail
