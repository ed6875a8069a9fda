#include "tools/walk/surrounding_records.h"

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tools/analyzer/operations/printer.h"

namespace startrail {
namespace {

struct OperandCalls : FlowVisitor {
  void CallReceiver(Token token, ClassId id) { shard.OnCallReceiver(token, id); }
  void EntryReceiver(Token token, ClassId id) { shard.OnEntryReceiver(token, id); }
  void Allocation(Token token, ClassId id, uint32_t length) {
    shard.OnAllocation(token, id, length);
  }
  void Outcome(Token token, bool taken) { shard.OnOutcome(token, taken); }
  void SwitchKey(Token token, int32_t key) { shard.OnSwitchKey(token, key); }

  Shard& shard;
};

// Gives a cursor's events to a printer.
class EventPrinter {
 public:
  EventPrinter(const Cursor& cursor, PrintFilter filter, RecordFormat format)
      : run_(cursor.run()),
        view_{run_.trace().header(), run_.program(), run_.trace().summary()},
        decoder_(cursor.tables()),
        printer_(std::move(filter), format, text_) {
    printer_.Start(view_);
    shard_ = printer_.OpenShard(cursor.thread(), decoder_);
  }

  void Take(const Cursor& cursor) {
    using enum SectionEvent::Kind;
    const SectionEvent& event = cursor.event();
    const Path& path = cursor.program().tables()[event.token];
    OperandCalls operands{{}, *shard_};
    if (event.kind == kEnter) shard_->OnEnter(path.method);
    if (event.kind == kRun) shard_->OnPath(event.token, event.first);
    if (event.kind == kOperand)
      VisitOperands(path, event.token, ClassId{event.first}, event.second, operands);
    if (event.kind == kExit) shard_->OnExit(path.method, event.first != 0);
    if (event.kind != kRecord) return;
    // A record belongs to the method on top.
    decoder_ = FlowDecoder(cursor.tables());
    decoder_.Restore({std::vector(event.token == 0 ? 0 : 1, Frame{path.method, event.token})});
    shard_->OnRecord(cursor.record());
  }

  // Gives out what waits for an operand or a value.
  void Flush() { shard_->Close(); }
  bool has_lines() { return text_.tellp() > 0; }
  std::vector<std::string> TakeLines() {
    std::vector<std::string> lines = absl::StrSplit(text_.str(), '\n', absl::SkipEmpty());
    text_.str("");
    return lines;
  }

 private:
  const IndexedRun& run_;
  const TraceView view_;
  FlowDecoder decoder_;  // only holds a stack
  std::ostringstream text_;
  Printer printer_;
  std::unique_ptr<Shard> shard_;
};

}  // namespace

void PrintAround(const Cursor& cursor, uint64_t before, uint64_t after, const PrintFilter& filter,
                 RecordFormat format, std::ostream& out) {
  PrintFilter unlimited = filter;
  unlimited.limit = UINT64_MAX;
  const Moment moment = cursor.moment();
  EventPrinter printer(cursor, unlimited, format);
  // A line can take its operand or its value from the next turn, so the lines come from one pass
  // forwards. Going back only finds where that has to start.
  Cursor scan = cursor;
  scan.Rewind();
  for (uint64_t counted = 0; before != 0 && counted <= before && scan.PreviousTurn();
       scan.Rewind()) {
    while (scan.NextInTurn()) printer.Take(scan);
    printer.Flush();
    counted += printer.TakeLines().size();
  }
  while (scan.Next() && scan.moment() < Moment{moment.section, moment.event, 0}) printer.Take(scan);
  printer.Flush();
  std::vector<std::string> lines = printer.TakeLines();
  size_t earlier = lines.size();
  if (moment.step != Moment::kLast) {
    printer.Take(scan);
    const std::vector<std::string> own = printer.TakeLines();
    earlier += std::min<size_t>(own.size(), moment.step - scan.event().first);
    lines.insert(lines.end(), own.begin(), own.end());
  } else {
    printer.Take(scan);
  }
  for (bool goes_on = true; goes_on && lines.size() - earlier <= after;) {
    goes_on = scan.Next();
    goes_on ? printer.Take(scan) : printer.Flush();
    if (printer.has_lines()) std::ranges::move(printer.TakeLines(), std::back_inserter(lines));
  }
  if (lines.size() - earlier > after) lines.resize(earlier + after + 1);

  const size_t first = earlier - std::min<uint64_t>(earlier, before);
  for (size_t i = first; i < lines.size() && i - first < filter.limit; ++i) out << lines[i] << '\n';
}

}  // namespace startrail
