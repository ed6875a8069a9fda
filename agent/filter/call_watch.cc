#include "agent/filter/call_watch.h"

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

std::optional<size_t> CallWatch::Find(ThreadId thread, std::span<const uint32_t> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (!watched_.Has(TokenOf(words[i]))) continue;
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
