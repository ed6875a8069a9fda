// The places in a trace at which a scanner can start: the starts of its sections, each with what a
// scanner needs besides the threads' stacks.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tools/analyzer/seek/sections.h"
#include "tools/viewer/index/scanner.h"

namespace startrail::viewer {

class RestartPoints {
 public:
  // The reader must be at its start. The program must be empty, and recall.
  RestartPoints(const TraceReader& reader, Program& program);

  // In the first pass, hands the reader's latest item to the scanner.
  void Play(const TraceItem& item, Scanner& scanner);
  // After a chunk, before the program forgets any table.
  void EndEra(const Scanner& scanner);
  void Finish(const Scanner& scanner);

  // The last one at or before `value`.
  TracePosition StartFor(Axis axis, uint64_t value) const {
    return points_[Find(axis, value)].position;
  }
  // Feeds a scanner that stands at one of them, until it stops or the trace ends. The program
  // gets the tables of each era in turn.
  absl::Status Replay(Scanner& scanner);

 private:
  struct Point {
    TracePosition position{};
    // A list of pairs: a site's place in its era's first targets, and its last target.
    TemporaryFile::Extent targets;
    Scanner::CallProgress call;
  };

  size_t Find(Axis axis, uint64_t value) const;
  size_t StartOf(int era) const { return era == 0 ? 0 : index_.eras(era - 1).end(); }
  // The lists of targets lie in the archive, as a long run has no end of sites.
  TemporaryFile::Extent Store(const std::vector<uint64_t>& list);
  std::vector<uint64_t> Load(TemporaryFile::Extent list) const;
  void KeepFirstTargets(const Scanner& scanner);
  void UseTablesOf(int era);
  void RestoreTargets(size_t point, int era, Scanner& scanner) const;

  const TraceReader& reader_;
  Program& program_;
  const std::shared_ptr<FlowTables> tables_ = std::make_shared<FlowTables>();  // the program's
  int era_ = 0;                                                                // of those
  TemporaryFile::Extent last_tables_;
  SeekIndex index_;
  SectionCutter cutter_;
  std::vector<Point> points_ = std::vector<Point>(1);  // by section
  std::vector<TemporaryFile::Extent> first_targets_;   // by era
  std::vector<uint64_t> last_targets_;                 // at the latest point
};

}  // namespace startrail::viewer
