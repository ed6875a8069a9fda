// Tells of each object's death. One thread replays the graph, while another follows its shape.
#pragma once

#include <cstdint>
#include <functional>

#include "tools/graph/death_finder.h"
#include "tools/graph/graph_replay.h"

namespace startrail {

// All are called on the thread that asks.
struct DeathObserver {
  // GraphMoment::bytes or GraphMoment::event.
  uint64_t GraphMoment::*clock;
  // Gives a number for the chosen objects that a site allocates of a class, which comes back with
  // their deaths. It is asked seldom. Other objects have kNoGroup, as do all without it.
  std::function<uint32_t(Site, ClassId)> group_of = nullptr;
  // Only for those with a group.
  std::function<void(const GraphObject&, uint32_t group)> on_birth = nullptr;
  // Deaths come long after their time, and in no order.
  std::function<void(const Death&)> on_death;
  // Is asked whether to go on, as each epoch starts.
  std::function<bool(Epoch)> goes_on = nullptr;
};

absl::Status ForEachDeath(StoredGraph& graph, const DeathObserver& observer);

}  // namespace startrail
