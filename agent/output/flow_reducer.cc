#include "agent/output/flow_reducer.h"

#include <algorithm>

namespace startrail {

FlowReducer::FlowReducer(const FlowTables& tables, FlowCounter& counter,
                         const RecordEncoder& encoder)
    : tables_(tables),
      counter_(counter),
      encoder_(encoder),
      keeps_frames_(encoder.Records(RecordId::kMethodEntry) ||
                    encoder.Records(RecordId::kMethodEntry2) ||
                    encoder.Records(RecordId::kMethodExit)),
      keeps_allocations_(encoder.Records(RecordId::kObjectAlloc)) {}

void FlowReducer::AddLayout(const Record& class_layout) {
  layouts_[static_cast<ClassId>(class_layout.Get("class_id").number)] = {
      class_layout.Get("base_size").number, class_layout.Get("element_size").number,
      std::max<uint64_t>(class_layout.Get("alignment").number, 1)};
}

FlowDecoder::State FlowReducer::Reduce(const FlowDecoder::State& state) const {
  FlowDecoder::State reduced;
  if (!keeps_frames_) return reduced;
  for (const Frame& frame : state.stack) {
    reduced.stack.push_back({frame.method, tables_[frame.last].first_token + kEntryNode, false});
  }
  if (state.awaiting_operands != 0 && EntryTakesReceiver(tables_[state.awaiting_operands])) {
    reduced.awaiting_operands = tables_[state.awaiting_operands].first_token + kEntryNode;
  }
  return reduced;
}

void FlowReducer::Operand(Token token, ClassId class_id, uint32_t length) {
  counter_.Operand(token, class_id, length);
  const Path& path = tables_[token];
  if (path.operands == Operands::kCallReceiver) return;
  if (path.operands != Operands::kEntryReceiver) {
    if (!keeps_allocations_) return;
    const Layout& layout = layouts_[class_id];
    const uint64_t units =
        (layout.base_size + length * layout.element_size + layout.alignment - 1) / layout.alignment;
    encoder_.Add(entries_, words_.size(), RecordId::kObjectAlloc,
                 {ObjectId::kNone, class_id, units * layout.alignment,
                  path.operands == Operands::kArray, path.method, path.offset});
  } else if (keeps_frames_ && EntryTakesReceiver(path)) {
    words_.push_back(kOperandBit | static_cast<uint32_t>(class_id));
  } else {
    encoder_.Add(entries_, words_.size(), RecordId::kMethodEntry2,
                 {path.method, ObjectId::kNone, class_id});
  }
}

void FlowReducer::Clear() {
  words_.clear();
  entries_.Clear();
}

bool FlowReducer::EntryTakesReceiver(const Path& path) const {
  return path.operands == Operands::kEntryReceiver &&
         tables_[path.first_token + kEntryNode].operands == Operands::kEntryReceiver;
}

}  // namespace startrail
