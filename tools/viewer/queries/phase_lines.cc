#include "tools/viewer/queries/phase_lines.h"

namespace startrail::viewer {
namespace {

struct Stretch {
  size_t begin = 0;
  size_t end = 0;
  bool high = false;
};

std::vector<Stretch> Stretches(const std::vector<int>& scores, int threshold, size_t noise) {
  std::vector<Stretch> stretches;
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

}  // namespace

std::vector<size_t> SetLines(const std::vector<int>& scores, int threshold, size_t noise) {
  std::vector<size_t> lines;
  for (const Stretch& stretch : Stretches(scores, threshold, noise)) {
    if (stretch.begin != 0) lines.push_back(stretch.begin);
  }
  return lines;
}

std::vector<size_t> TriggerLines(const std::vector<int>& occurrences) {
  std::vector<size_t> lines;
  for (const Stretch& stretch : Stretches(occurrences, 1, 0)) {
    if (stretch.high && stretch.begin != 0) lines.push_back(stretch.begin);
  }
  return lines;
}

}  // namespace startrail::viewer
