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
  void Start(const TraceView& trace) override;
  bool AfterChunk(const Chunk& chunk) override;

 private:
  void OnEvent(ThreadId thread, MethodId method, const Record& record) override;
  bool WantsInstructions(MethodId method) override;

  bool Full() const { return printed_ >= filter_.limit || !out_; }

  PrintFilter filter_;
  RecordFormat format_;
  std::ostream& out_;
  std::optional<RecordSelector> selector_;
  uint64_t printed_ = 0;
  std::string line_;
};

}  // namespace startrail
