#include "agent/filter/call_watch.h"

#include "proto/records/catalogue.h"

namespace startrail {

struct CallWatch::Visitor : FlowVisitor {
  void Enter(const Path& /*path*/) {
    if (++watch.calls_ != watch.edge_.call) return;
    watch.caller_ = thread;
    watch.depth_ = decoder.stack().size();
    entered = true;
  }
  void Exit(const Frame& /*frame*/, bool /*by_exception*/) {
    returned |= thread == watch.caller_ && decoder.stack().size() == watch.depth_;
  }

  CallWatch& watch;
  ThreadId thread;
  const FlowDecoder& decoder;
  bool entered = false;
  bool returned = false;
};

void CallWatch::Learn(const Record& record) {
  const auto id = static_cast<RecordId>(record.type->id);
  if (id == RecordId::kClass && edge_.methods.MayMatchClass(record.Get("name").bytes)) {
    class_names_[ClassId{record.Get("id").number}] = record.Get("name").bytes;
  } else if (id == RecordId::kMethod) {
    const auto owner = class_names_.find(ClassId{record.Get("class_id").number});
    if (owner != class_names_.end() &&
        edge_.methods.Matches(owner->second, record.Get("name").bytes)) {
      methods_.insert(MethodId{record.Get("id").number});
    }
  } else if (id == RecordId::kFlowTable &&
             methods_.contains(MethodId{record.Get("method_id").number})) {
    const auto first = static_cast<Token>(record.Get("first_token").number);
    const Token end = tables_.EndOf(first);
    watched_.GrowTo(end);
    for (Token token = first; token < end; ++token) watched_[token] = 1;
  }
}

std::optional<size_t> CallWatch::Find(ThreadId thread, std::span<const uint32_t> words) {
  const std::span<const uint8_t> watched(watched_.data(), watched_.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const Token token = TokenOf(words[i]);
    if (token >= watched.size() || watched[token] == 0) continue;
    FlowDecoder& decoder = decoders_.try_emplace(thread, tables_).first->second;
    Visitor visitor{{}, *this, thread, decoder};
    decoder.Feed(words[i], visitor);
    if (decoder.stack().empty()) decoders_.erase(thread);
    if (edge_.kind == WindowEdge::Kind::kCall && visitor.entered) return i;
    if (visitor.returned) return i + 1;
  }
  return std::nullopt;
}

}  // namespace startrail
