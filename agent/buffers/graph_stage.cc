#include "agent/buffers/graph_stage.h"

#include <pthread.h>

#include <span>
#include <utility>

namespace startrail {

GraphStage::GraphStage(uint64_t log, bool locks_on_stacks) : log_(log) {  // NOLINT(*-member-init)
  Clear();
  pthread_attr_t attributes;
  if (!locks_on_stacks || pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  shared_.stack_low = reinterpret_cast<uintptr_t>(low);
  shared_.stack_high = shared_.stack_low + size;
}

std::span<const GraphWord> GraphStage::Take() {
  const size_t used =
      std::atomic_ref(shared_.end).load(std::memory_order_acquire) - shared_.words.data();
  if (used == taken_) return {};
  const std::span block = std::span(shared_.words).subspan(taken_, used - taken_);
  words_of_log_ += used - std::exchange(taken_, used);
  ++blocks_;
  return block;
}

// A target ends an event that ticks, so all of the next log has a later time.
bool GraphStage::IsLogOver() const {
  constexpr uint64_t kWordsOfLog = uint64_t{1} << 20;
  return words_of_log_ >= kWordsOfLog && taken_ != 0 &&
         shared_.words[taken_ - 1].kind() == GraphKind::kTarget;
}

void GraphStage::StartLog(uint64_t log, bool is_raw) {
  is_raw_ = is_raw;
  log_ = log;
  blocks_ = words_of_log_ = 0;
  shared_.time = Shared::kNoTime;
  if (!is_raw) packer_.Reset();
}

void GraphStage::Clear() {
  shared_.end = shared_.words.data();
  taken_ = 0;
}

}  // namespace startrail
