#include "tools/analyzer/operations/printer.h"

namespace startrail {

void Printer::Start(const TraceView& trace) {
  EventOperation::Start(trace);
  selector_.emplace(filter_, trace);
}

bool Printer::AfterChunk(const Chunk& /*chunk*/) {
  out_.flush();  // the trace may be live
  return !Full();
}

void Printer::OnEvent(ThreadId thread, MethodId method, const Record& record) {
  if (Full() || !selector_->Passes(thread, method, record)) return;
  line_.clear();
  format_.Append(program(), thread, record, line_);
  out_ << line_;
  ++printed_;
}

bool Printer::WantsInstructions(MethodId method) {
  return !Full() && selector_->PassesInstructions(method);
}

}  // namespace startrail
