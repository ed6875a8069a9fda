// Parallel: finds its two generations.
#include "agent/hotspot/drivers/driver.h"
#include "agent/hotspot/drivers/generations.h"

namespace startrail {

Driver ParallelDriver(Navigator& in) {
  // The JVM turns the flag off on a machine with one node.
  if (in.Flag("UseNUMA")) in.Fail("this JVM does not describe the parts of a NUMA eden");
  const auto* young = in.Static<Address>("ParallelScavengeHeap", "_young_gen");
  const auto* old = in.Static<Address>("ParallelScavengeHeap", "_old_gen");
  const auto bounds = [&](Address generation, const char* type) {
    const Address memory = in.Follow(generation, {type}, "_virtual_space");
    const auto at = [&](const char* field) { return in.Member(memory, {"PSVirtualSpace"}, field); };
    return GenerationBounds{at("_reserved_low_addr"), at("_reserved_high_addr"),
                            at("_committed_low_addr"), at("_committed_high_addr")};
  };
  return GenerationsDriver({.young = bounds(young, "PSYoungGen"),
                            .old = bounds(old, "PSOldGen"),
                            .space_bounds = SpaceBounds(in, {"MutableSpace", "ImmutableSpace"}),
                            .eden = in.Member(young, {"PSYoungGen"}, "_eden_space"),
                            .from = in.Member(young, {"PSYoungGen"}, "_from_space"),
                            .to = in.Member(young, {"PSYoungGen"}, "_to_space"),
                            .tenured = in.Member(old, {"PSOldGen"}, "_object_space")});
}

}  // namespace startrail
