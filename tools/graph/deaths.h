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
  // Is called for each object, and gives a number that comes back with its death.
  std::function<uint32_t(const GraphObject&)> group_of;
  // Deaths come long after their time, and in no order.
  std::function<void(const Death&)> on_death;
  // Is asked whether to go on, as each epoch starts.
  std::function<bool(Epoch)> goes_on = nullptr;
};

absl::Status ForEachDeath(StoredGraph& graph, const DeathObserver& observer);

}  // namespace startrail
