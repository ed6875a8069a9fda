// The places in a trace at which a scanner can start: the starts of its sections, each with what a
// scanner needs besides the threads' stacks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/analyzer/seek/sections.h"
#include "tools/viewer/index/scanner.h"

namespace startrail::viewer {

class RestartPoints {
 public:
  // The reader must be at its start.
  explicit RestartPoints(const TraceReader& reader);

  // In the first pass, hands the reader's latest item to the scanner.
  void Play(const TraceItem& item, Scanner& scanner);
  void Finish(const Scanner& scanner) { first_targets_ = scanner.first_targets(); }

  // The last one at or before `value`.
  TracePosition StartFor(Axis axis, uint64_t value) const {
    return points_[Find(axis, value)].position;
  }
  // Feeds a scanner that stands at one of them, until it stops or the trace ends.
  absl::Status Replay(Scanner& scanner) const;

 private:
  struct Point {
    TracePosition position{};
    // A packed list of pairs: a site's place in first_targets_, and its last target.
    std::string targets;
    Scanner::CallProgress call;
  };

  size_t Find(Axis axis, uint64_t value) const;

  const TraceReader& reader_;
  SeekIndex index_;
  SectionCutter cutter_;
  std::vector<Point> points_ = std::vector<Point>(1);  // by section
  std::vector<SiteTarget> first_targets_;
  std::vector<uint64_t> last_targets_;  // at the latest point
};

}  // namespace startrail::viewer
