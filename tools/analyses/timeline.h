// Puts times on a thread's entries and exits. Where the trace has no Clock notes, they are spread
// evenly over the work between the readings that it does have: order and nesting stay exact.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// The record's first field that is a time, if it has one.
std::optional<uint64_t> TimeOf(const Record& record);

class TimelineShard : public Shard {
 public:
  // `start` is a time before all that the thread did. A frame that gets no label is left out.
  TimelineShard(const TraceView& trace, Labels& labels, uint64_t start);

  void OnRecord(const Record& record) override;
  void OnEnter(MethodId method) final;
  void OnExit(MethodId method, bool by_exception) final;
  void OnInherit(MethodId method, bool /*idle*/) final { OnEnter(method); }
  void OnAbandon(size_t frames_left) final;
  void OnPath(Token token, uint32_t skip) final { work_ += tables_[token].instructions - skip; }

  // After each of the thread's chunks, with its time.
  void EndChunk(uint64_t time) {
    // With a clock, the next chunk may start with the entry that this one's last note is for.
    if (!has_clock_) Reach(time);
  }
  // Ends the frames that are left, at that time.
  void EndAt(uint64_t time);
  // Replaces each label that it still holds.
  virtual void Relabel(absl::FunctionRef<void(Labels::Id&)> replace);

 protected:
  // Times never go back.
  virtual void Begin(Labels::Id label, uint64_t time) = 0;
  virtual void End(uint64_t time) = 0;

 private:
  struct Step {
    Labels::Id label;  // none for an exit
    uint64_t work;     // since the last reading
  };

  // The clock read this after all that the shard has heard.
  void Reach(uint64_t time);
  void Add(Labels::Id label);

  const FlowTables& tables_;
  Labels& labels_;
  const bool has_stacks_;
  const bool has_clock_;
  std::vector<Labels::Id> frames_;
  std::vector<Step> steps_;  // that wait for the next reading
  uint64_t work_ = 0;
  uint64_t time_;
};

}  // namespace startrail
