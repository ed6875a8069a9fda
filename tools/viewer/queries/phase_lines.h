// The two phase detectors that watch selected entities. Each takes a score for each interval, and
// gives the intervals that start a new phase. A stretch shorter than `noise` intervals counts as
// the one before it.
#pragma once

#include <cstddef>
#include <vector>

namespace startrail::viewer {

// A score is how much of a set occurs. A phase starts where that crosses the threshold.
std::vector<size_t> SetLines(const std::vector<int>& scores, int threshold, size_t noise);

// A phase starts where the trigger occurs after an interval without it.
std::vector<size_t> TriggerLines(const std::vector<int>& occurrences);

}  // namespace startrail::viewer
