// The two phase detectors that watch selected entities. Each takes a score for each interval, and
// gives the intervals that start a new phase. A stretch shorter than `noise` intervals counts as
// the one before it.
#pragma once

#include <cstddef>
#include <vector>

namespace startrail::viewer {

struct ScoreStretch {
  size_t begin = 0;
  size_t end = 0;
  bool high = false;
};

inline std::vector<ScoreStretch> ScoreStretches(const std::vector<int>& scores, int threshold,
                                                size_t noise) {
  std::vector<ScoreStretch> stretches;
  for (size_t begin = 0, end = 0; begin < scores.size(); begin = end) {
    const bool high = scores[begin] >= threshold;
    while (end < scores.size() && (scores[end] >= threshold) == high) ++end;
    if (!stretches.empty() && (end - begin < noise || stretches.back().high == high)) {
      stretches.back().end = end;
    } else {
      stretches.push_back({begin, end, high});
    }
  }
  return stretches;
}

// A score is how much of a set occurs. A phase starts where that crosses the threshold.
inline std::vector<size_t> SetLines(const std::vector<int>& scores, int threshold, size_t noise) {
  std::vector<size_t> lines;
  for (const ScoreStretch& stretch : ScoreStretches(scores, threshold, noise)) {
    if (stretch.begin != 0) lines.push_back(stretch.begin);
  }
  return lines;
}

// A phase starts where the trigger occurs after an interval without it.
inline std::vector<size_t> TriggerLines(const std::vector<int>& occurrences) {
  std::vector<size_t> lines;
  for (const ScoreStretch& stretch : ScoreStretches(occurrences, 1, 0)) {
    if (stretch.high && stretch.begin != 0) lines.push_back(stretch.begin);
  }
  return lines;
}

}  // namespace startrail::viewer
