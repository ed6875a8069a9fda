// Prints the records that pass a filter, one on each line.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>

#include "tools/analyzer/operations/record_filter.h"
#include "tools/analyzer/operations/record_format.h"
#include "tools/analyzer/replay/event_operation.h"

namespace startrail {

class Printer : public EventOperation {
 public:
  Printer(PrintFilter filter, RecordFormat format, std::ostream& out)
      : filter_(std::move(filter)), format_(format), out_(out) {}

  Needs needs() const override { return {.flow = filter_.NeedsFlow()}; }
  void Start(const TraceView& trace) override {
    EventOperation::Start(trace);
    selector_.emplace(filter_, trace);
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    selector_->ForgetAnswers();
  }

  bool AfterChunk(const Chunk& /*chunk*/) override {
    out_.flush();  // the trace may be live
    return !Full();
  }

 private:
  void OnEvent(ThreadId thread, MethodId method, const Record& record) override {
    if (Full() || !selector_->Passes(thread, method, record)) return;
    line_.clear();
    format_.Append(program(), thread, record, line_);
    out_ << line_;
    ++printed_;
  }

  ValueForm value_form() const override {
    return format_.json ? ValueForm::kJson : ValueForm::kText;
  }

  bool WantsInstructions(MethodId method) override {
    return !Full() && selector_->PassesInstructions(method);
  }

  bool Full() const { return printed_ >= filter_.limit || !out_; }

  PrintFilter filter_;
  RecordFormat format_;
  std::ostream& out_;
  std::optional<RecordSelector> selector_;
  uint64_t printed_ = 0;
  std::string line_;
};

}  // namespace startrail
