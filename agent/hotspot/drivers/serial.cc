// Serial: finds its two generations.
#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/generations.h"

namespace startrail {

Driver SerialDriver(Navigator& in, Address heap) {
  const Address young = in.Follow(heap, {"SerialHeap", "GenCollectedHeap"}, "_young_gen");
  const Address old = in.Follow(heap, {"SerialHeap", "GenCollectedHeap"}, "_old_gen");
  const auto bounds = [&](Address generation) {
    const Address memory = in.Member(generation, {"Generation"}, "_virtual_space");
    const auto at = [&](const char* field) { return in.Member(memory, {"VirtualSpace"}, field); };
    return GenerationBounds{at("_low_boundary"), at("_high_boundary"), at("_low"), at("_high")};
  };
  return GenerationsDriver({.young = bounds(young),
                            .old = bounds(old),
                            .space_bounds = SpaceBounds(in, {"ContiguousSpace", "Space"}),
                            .eden = in.Member(young, {"DefNewGeneration"}, "_eden_space"),
                            .from = in.Member(young, {"DefNewGeneration"}, "_from_space"),
                            .to = in.Member(young, {"DefNewGeneration"}, "_to_space"),
                            .tenured = in.Member(old, {"TenuredGeneration"}, "_the_space")});
}

}  // namespace startrail
