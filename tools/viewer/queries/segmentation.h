// Cuts a run into phases by which entities are active, as the blocks of a hotspot view show them.
//
// Neighbouring intervals are joined while they are alike, the most alike first. What is then long
// enough is a steady block. The rest is change, and is looked at again in longer intervals. Each
// line then moves to the place that explains the events on both sides best. Last, short blocks that
// keep coming round are joined, as the turns of one loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tools/viewer/index/trace_position.h"

namespace startrail::viewer {

// A number for each of some entities, in the order of the entities.
using EntityValues = std::vector<std::pair<uint32_t, float>>;

// The events of a short stretch.
struct Activity : Range {
  EntityValues counts;
};

struct SegmentationOptions {
  Axis axis = kSteps;
  size_t intervals = 100;
  double threshold = 0.6;  // the least match of two stretches in one phase
  size_t sample = 2;       // the intervals that a steady block lasts at least
  size_t noise = 1;        // a phase of fewer intervals is shared out among its neighbours
  size_t start_up = 0;     // this many activities at the start hold no line
};

// The activities follow one another without a gap. Gives those that start a new phase.
std::vector<size_t> FindPhases(std::span<const Activity> run, const SegmentationOptions& options);

// Events of each entity for each step.
EntityValues RatesOf(std::span<const Activity> stretch);

// Where the rates most likely change from `before` to `after`, as the number of activities before
// that place. Of equally likely places, it gives the last.
size_t LikeliestChange(std::span<const Activity> stretch, const EntityValues& before,
                       const EntityValues& after);

}  // namespace startrail::viewer
