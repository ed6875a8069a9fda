// One trace, read once into buckets of bounded size, and again in small parts where a question
// needs more detail. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/operations/metrics_operation.h"
#include "tools/viewer/index/catalog.h"
#include "tools/viewer/index/method_profiles.h"
#include "tools/viewer/index/restart_points.h"

namespace startrail::viewer {

struct Collection {
  uint64_t start = 0;  // on the clock
  uint64_t end = 0;
  uint64_t used_before = 0;
  uint64_t used_after = 0;
  std::string label;
};

// Buckets that follow one another without a gap.
struct Slices : Range {
  std::vector<const TimeBucket*> buckets;
  std::vector<TimeBucket> reread;  // those of them that are not the index's
  bool widened = false;            // beyond the range that was asked for
  bool coarse = false;             // asking for more detail would give it
};

struct IndexLimits {
  size_t memory = size_t{256} << 20;          // of the buckets
  size_t segment_memory = size_t{128} << 20;  // of what is known of repeated segments
  uint64_t first_bucket_steps = uint64_t{1} << 16;
  // The most that one question reads again, if the trace's steps are of the quickest kind.
  uint64_t reread_steps = 100'000'000;
  uint64_t retired_bytes = SectionSize().retired_bytes;
};

class TraceIndex {
 public:
  static constexpr size_t kMaxCollections = 100'000;
  // Starting to read again costs about as much as this many steps.
  static constexpr uint64_t kStepsToStart = uint64_t{1} << 17;
  // The most steps that one question should look through for single events, which is slower.
  static constexpr uint64_t kEventSteps = 4'000'000;
  // Runs the operation over the reader, as Replay does.
  using Replayer = std::function<void(TraceReader&, Operation&)>;

  // To be read again, a stream must have been opened with `save_stream`.
  explicit TraceIndex(std::unique_ptr<TraceReader> reader, const IndexLimits& limits = {},
                      RunPart part = {}, SpaceRule spaces = {});

  // The one pass over the trace. All that follows may be used after it.
  void Build(const Replayer& replay);

  const TraceHeader& header() const { return reader_->header(); }
  // It recalls every class.
  const Program& program() const { return program_; }
  Catalog& catalog() { return catalog_; }
  const TracePosition& end() const { return end_; }
  const MetricReport& metrics() const { return metrics_; }
  const MethodProfiles& profiles() const { return profiles_; }
  const std::vector<Collection>& collections() const { return collections_; }
  // What keeps the views from covering the whole run, unescaped.
  const std::vector<std::string>& notices() const { return notices_; }

  const RunPart& part() const { return part_; }
  const SpaceRule& spaces() const { return spaces_; }
  absl::StatusOr<std::unique_ptr<TraceReader>> ReadAgain() const { return reader_->ReadFrom({}); }
  // Another pass over the whole trace, for a question that the buckets cannot answer.
  absl::Status ReplayAgain(Operation& operation) const;

  // The last place at which the axis is at most `value`; the start for 0.
  absl::StatusOr<TracePosition> Locate(Axis axis, uint64_t value);
  // Without that, Locate gives only the starts of buckets.
  bool can_reread() const { return can_reread_; }
  TracePosition BucketEndAfter(const TracePosition& place) const;
  // Covers the range exactly, unless that takes more re-reading than the limit: then its ends move
  // out to those of the index's buckets.
  absl::StatusOr<std::shared_ptr<const Slices>> Slice(const Range& range, bool detail = false);
  // Hands over the table's events in order while `visit` gives true. Gives where it stopped.
  absl::StatusOr<TracePosition> ForEachEvent(const Range& range, const EventTable& table,
                                             const std::function<bool(const Event&)>& visit);

 private:
  class FirstPass;
  class Finisher;

  void Keep(TimeBucket bucket);
  uint64_t BucketSteps(uint64_t step) const;
  void Note(const Record& record);
  uint64_t StepsToReread(bool detail) const;
  void KeepSlices(const Range& range, bool detail, std::shared_ptr<const Slices> slices);
  absl::Status Reread(uint64_t from, uint64_t to, uint64_t pieces, std::vector<TimeBucket>& out);
  Scanner ScannerAt(const TracePosition& start, uint64_t first_cut, Scanner::OnCut on_cut);

  std::unique_ptr<TraceReader> reader_;
  std::unique_ptr<TraceReader> follower_;  // for the scanner, if that runs beside the replay
  IndexLimits limits_;
  RunPart part_;
  const SpaceRule spaces_;
  Program program_;
  Catalog catalog_;
  std::optional<ChosenThreads> threads_;
  std::optional<RestartPoints> restarts_;
  bool can_reread_ = false;

  std::vector<TimeBucket> buckets_;
  size_t memory_ = 0;
  uint64_t merged_steps_ = 0;
  uint64_t last_bucket_bytes_ = 0;
  TracePosition end_{};
  uint64_t effort_ = 0;
  std::vector<Collection> collections_;
  std::optional<uint64_t> collection_start_;
  MetricReport metrics_;
  MethodProfiles profiles_;
  std::vector<std::string> notices_;

  // The views of a page ask about the same range.
  std::map<std::pair<Axis, uint64_t>, TracePosition> located_;
  std::deque<std::pair<std::tuple<uint64_t, uint64_t, bool>, std::shared_ptr<const Slices>>>
      sliced_;
};

}  // namespace startrail::viewer
