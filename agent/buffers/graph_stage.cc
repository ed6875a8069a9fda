#include "agent/buffers/graph_stage.h"

#include <span>

namespace startrail {

std::optional<std::string> GraphStage::Take() {
  const size_t used =
      std::atomic_ref(shared_.used).load(std::memory_order_acquire) / sizeof(GraphWord);
  if (used == taken_) return std::nullopt;
  std::string block = packer_.Pack(std::span(shared_.words).subspan(taken_, used - taken_));
  taken_ = used;
  ++blocks_;
  return block;
}

void GraphStage::Clear() { shared_.used = taken_ = 0; }

}  // namespace startrail
