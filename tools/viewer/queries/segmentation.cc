#include "tools/viewer/queries/segmentation.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"

namespace startrail::viewer {
namespace {

// Between two blocks whose own intervals hardly differ, a small difference is an edge already, as
// when two phases share most of their calls. They may differ by this part of what the threshold
// allows, and by more as their own intervals differ.
constexpr double kLeastTolerance = 0.25;
constexpr double kToleranceForSpread = 5;
// A loop has this many blocks that are alike, each shorter than so many samples, and within so many
// blocks of the one before.
constexpr size_t kFewestTurns = 3;
constexpr double kLongestTurn = 1.75;
constexpr size_t kLoopReach = 8;
// A stretch of change is looked at again if it has this many of the longer intervals.
constexpr double kFewestIntervals = 4;
// Stands in for the rate of an entity that never occurs.
constexpr double kLeastRate = 1e-12;
// An entity with this share of one side's events, and none on the other, outweighs any pause, such
// as that for loading a class after a phase's first call.
constexpr double kTellingShare = 0.01;
constexpr double kTellingWeight = 1e6;

// Calls visit(entity, value in a, value in b) for the entities of both.
template <typename Visit>
void Zip(const EntityValues& a, const EntityValues& b, Visit visit) {
  for (auto x = a.begin(), y = b.begin(); x != a.end() || y != b.end();) {
    const bool in_a = y == b.end() || (x != a.end() && x->first <= y->first);
    const bool in_b = x == a.end() || (y != b.end() && y->first <= x->first);
    visit(in_a ? x->first : y->first, in_a ? x->second : 0.0F, in_b ? y->second : 0.0F);
    if (in_a) ++x;
    if (in_b) ++y;
  }
}

EntityValues Sorted(const absl::flat_hash_map<uint32_t, double>& sums) {
  EntityValues values(sums.begin(), sums.end());
  std::ranges::sort(values);
  return values;
}

// How the time of a stretch is shared among its entities.
struct Mix {
  EntityValues time;
  double total = 0;  // 0 if there is no event

  void Add(const Mix& other) {
    EntityValues sum;
    Zip(time, other.time,
        [&](uint32_t entity, float a, float b) { sum.emplace_back(entity, a + b); });
    time = std::move(sum);
    total += other.total;
  }
};

// From 0 for the same shares, to 1 for no entity in common.
double Distance(const Mix& a, const Mix& b) {
  if (a.total == 0 || b.total == 0) return a.total == b.total ? 0 : 1;
  double common = 0;
  Zip(a.time, b.time,
      [&](uint32_t, float x, float y) { common += std::min(x / a.total, y / b.total); });
  return std::max(0.0, 1 - common);
}

struct Block {
  size_t begin = 0;
  size_t end = 0;
  Mix mix;
  size_t intervals = 1;
  double joins = 0;  // the sum of the distances that were bridged within it
  bool changing = false;

  double spread() const { return joins / static_cast<double>(intervals); }
  void Absorb(const Block& next) {
    joins += next.joins + Distance(mix, next.mix);
    end = next.end;
    mix.Add(next.mix);
    intervals += next.intervals;
    changing &= next.changing;
  }
};

class Segmenter {
 public:
  Segmenter(std::span<const Activity> run, const SegmentationOptions& options)
      : run_(run),
        options_(options),
        interval_(std::max(Length(0, run.size()), 1.0) / static_cast<double>(options.intervals)) {}

  std::vector<size_t> Lines() const {
    std::vector<Block> blocks = Blocks(options_.start_up, run_.size(), interval_);
    if (options_.start_up != 0) {
      // A program's first steps load and link classes, as the JVM's did.
      const bool joined = !blocks.empty() && blocks.front().changing;
      const size_t end = joined ? blocks.front().end : options_.start_up;
      if (joined) blocks.erase(blocks.begin());
      blocks.insert(blocks.begin(), {.end = end, .mix = MixOf(0, end), .changing = true});
    }
    Settle(blocks);
    JoinLoops(blocks);
    Settle(blocks);
    std::vector<size_t> lines;
    for (size_t i = 1; i < blocks.size(); ++i) lines.push_back(blocks[i].begin);
    return lines;
  }

 private:
  double Length(size_t begin, size_t end) const {
    if (begin >= end) return 0;
    return static_cast<double>(run_[end - 1].end[options_.axis] - run_[begin].begin[options_.axis]);
  }

  // Each activity weighs by its length, so that a burst of many methods is no more than a moment.
  // Within it, the cube root keeps a hot helper from drowning its callers.
  Mix MixOf(size_t begin, size_t end) const {
    absl::flat_hash_map<uint32_t, double> time;
    double total = 0;
    for (size_t at = begin; at < end; ++at) {
      double sum = 0;
      for (const auto& [entity, count] : run_[at].counts) sum += std::cbrt(count);
      if (sum == 0) continue;
      const double length = Length(at, at + 1) + 1;
      for (const auto& [entity, count] : run_[at].counts)
        time[entity] += length * std::cbrt(count) / sum;
      total += length;
    }
    return {Sorted(time), total};
  }

  std::vector<Block> Intervals(size_t begin, size_t end, double interval) const {
    std::vector<Block> blocks;
    const auto number = [&](size_t at) { return std::floor(Length(begin, at) / interval); };
    for (size_t first = begin, last = begin; first < end; first = last) {
      while (last < end && number(last) == number(first)) ++last;
      blocks.push_back({first, last, MixOf(first, last)});
    }
    return blocks;
  }

  // Above 1 if the two are different phases.
  double Contrast(const Block& a, const Block& b) const {
    const bool steady = !a.changing && !b.changing &&
                        std::min(a.intervals, b.intervals) >= std::max<size_t>(options_.sample, 2);
    const double part = kLeastTolerance + kToleranceForSpread * std::max(a.spread(), b.spread());
    const double tolerance = (1 - options_.threshold) * (steady ? std::min(part, 1.0) : 1);
    return Distance(a.mix, b.mix) / std::max(tolerance, 1e-6);
  }

  void JoinAlike(std::vector<Block>& blocks) const {
    // For each block and the next.
    std::vector<double> contrasts;
    for (size_t i = 1; i < blocks.size(); ++i)
      contrasts.push_back(Contrast(blocks[i - 1], blocks[i]));
    while (!contrasts.empty()) {
      const size_t at = std::ranges::min_element(contrasts) - contrasts.begin();
      if (contrasts[at] > 1) break;
      blocks[at].Absorb(blocks[at + 1]);
      blocks.erase(blocks.begin() + at + 1);
      contrasts.erase(contrasts.begin() + at);
      if (at > 0) contrasts[at - 1] = Contrast(blocks[at - 1], blocks[at]);
      if (at < contrasts.size()) contrasts[at] = Contrast(blocks[at], blocks[at + 1]);
    }
  }

  bool IsShort(const Block& block) const {
    return Length(block.begin, block.end) <
           kLongestTurn * interval_ * static_cast<double>(options_.sample);
  }

  // The last block of the loop that this one is a turn of; itself if there is none.
  size_t LastTurn(const std::vector<Block>& blocks, size_t first) const {
    size_t last = first;
    size_t turns = 1;
    for (size_t at = first; at < blocks.size() && at <= last + kLoopReach; ++at) {
      if (!IsShort(blocks[at]) && (at == first || !blocks[at].changing)) break;
      if (at == first || Distance(blocks[first].mix, blocks[at].mix) > 1 - options_.threshold)
        continue;
      last = at;
      ++turns;
    }
    return turns >= kFewestTurns ? last : first;
  }

  // Makes one block of short ones that come round again and again.
  void JoinLoops(std::vector<Block>& blocks) const {
    std::vector<Block> joined;
    for (size_t at = 0, last = 0; at < blocks.size(); ++at) {
      if (at != 0 && at <= last) {
        joined.back().Absorb(blocks[at]);
      } else {
        joined.push_back(blocks[at]);
      }
      last = std::max(last, LastTurn(blocks, at));
    }
    blocks = std::move(joined);
    JoinAlike(blocks);
  }

  // Makes one block of each row of blocks that are not steady.
  std::vector<Block> JoinChanging(std::vector<Block> blocks) const {
    std::vector<Block> joined;
    for (Block& block : blocks) {
      block.changing = block.intervals < options_.sample;
      if (block.changing && !joined.empty() && joined.back().changing) {
        joined.back().Absorb(block);
      } else {
        joined.push_back(std::move(block));
      }
    }
    return joined;
  }

  std::vector<Block> Blocks(size_t begin, size_t end, double interval) const {
    std::vector<Block> blocks = Intervals(begin, end, interval);
    JoinAlike(blocks);
    std::vector<Block> found;
    for (Block& block : JoinChanging(std::move(blocks))) {
      if (block.changing && Length(block.begin, block.end) >= kFewestIntervals * 2 * interval) {
        std::ranges::move(Blocks(block.begin, block.end, 2 * interval), std::back_inserter(found));
      } else {
        found.push_back(std::move(block));
      }
    }
    JoinAlike(found);
    return found;
  }

  EntityValues RatesOf(const Block& block) const {
    return viewer::RatesOf(run_.subspan(block.begin, block.end - block.begin));
  }

  // Leaves each block one activity at least.
  void PlaceLines(std::vector<Block>& blocks) const {
    for (size_t i = 1; i < blocks.size(); ++i) {
      Block& before = blocks[i - 1];
      Block& after = blocks[i];
      const size_t first = std::max(before.begin + 1, options_.start_up);
      if (first >= after.end) continue;
      before.end = after.begin = first + LikeliestChange(run_.subspan(first, after.end - 1 - first),
                                                         RatesOf(before), RatesOf(after));
    }
  }

  // From its first event to its last, if it has any.
  double Extent(const Block& block) const {
    size_t begin = block.begin;
    size_t end = block.end;
    while (block.mix.total != 0 && begin < end && run_[begin].counts.empty()) ++begin;
    while (block.mix.total != 0 && begin < end && run_[end - 1].counts.empty()) --end;
    return Length(begin, end);
  }

  // Gives the time of each short block to a neighbour, but not its entities. False if there is
  // none.
  bool DropNoise(std::vector<Block>& blocks) const {
    const auto is_noise = [&](const Block& block) {
      // All that is left of an interval across an edge is the activity that holds the edge.
      return Extent(block) < interval_ * static_cast<double>(options_.noise) ||
             (block.changing && block.end - block.begin == 1 && options_.noise != 0);
    };
    if (std::ranges::all_of(blocks, is_noise) || std::erase_if(blocks, is_noise) == 0) return false;
    blocks.front().begin = 0;
    for (size_t i = 1; i < blocks.size(); ++i) blocks[i - 1].end = blocks[i].begin;
    blocks.back().end = run_.size();
    JoinAlike(blocks);
    return true;
  }

  void Settle(std::vector<Block>& blocks) const {
    do {
      PlaceLines(blocks);
    } while (DropNoise(blocks));
  }

  std::span<const Activity> run_;
  const SegmentationOptions& options_;
  double interval_;
};

}  // namespace

std::vector<size_t> FindPhases(std::span<const Activity> run, const SegmentationOptions& options) {
  return Segmenter(run, options).Lines();
}

EntityValues RatesOf(std::span<const Activity> stretch) {
  if (stretch.empty()) return {};
  const auto steps = static_cast<double>(Range{stretch.front().begin, stretch.back().end}.steps());
  absl::flat_hash_map<uint32_t, double> rates;
  for (const Activity& activity : stretch) {
    for (const auto& [entity, count] : activity.counts) rates[entity] += count / steps;
  }
  return Sorted(rates);
}

// Takes each entity's events for a Poisson process, and finds the greatest sum of the logarithms of
// the ratio of the two likelihoods.
size_t LikeliestChange(std::span<const Activity> stretch, const EntityValues& before,
                       const EntityValues& after) {
  absl::flat_hash_map<uint32_t, double> for_event;
  double all_before = 0;
  double all_after = 0;
  for (const auto& [entity, rate] : before) all_before += rate;
  for (const auto& [entity, rate] : after) all_after += rate;
  Zip(before, after, [&](uint32_t entity, float a, float b) {
    const bool telling =
        (b == 0 && a >= kTellingShare * all_before) || (a == 0 && b >= kTellingShare * all_after);
    for_event[entity] =
        std::log((a + kLeastRate) / (b + kLeastRate)) * (telling ? kTellingWeight : 1);
  });
  size_t best = 0;
  double lead = 0;  // of the place that has been reached over the best
  for (size_t at = 0; at < stretch.size(); ++at) {
    lead += (all_after - all_before) * static_cast<double>(stretch[at].steps());
    for (const auto& [entity, count] : stretch[at].counts) lead += count * for_event[entity];
    if (lead < 0) continue;
    best = at + 1;
    lead = 0;
  }
  return best;
}

}  // namespace startrail::viewer
