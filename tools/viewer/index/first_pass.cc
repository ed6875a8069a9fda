// Builds a TraceIndex, in one pass over the trace.
#include <algorithm>
#include <future>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/replay.h"
#include "tools/viewer/index/trace_index.h"

namespace startrail::viewer {
namespace {

// A segment is this many times shorter than the trace before it.
constexpr uint64_t kSegmentsPerTrace = 2048;
// And it has this many steps for each byte of the one before, or summing up would take longer
// than scanning; but not at the price of having fewer segments than a view needs.
constexpr uint64_t kStepsPerByte = 8;
constexpr uint64_t kFewestSegmentsPerTrace = 200;
// The chunks that go to the scanner's thread at once.
constexpr size_t kBatchBytes = size_t{2} << 20;

std::vector<const Metric*> AllMetrics() {
  std::vector<const Metric*> metrics;
  for (const auto& [name, metric] : Metrics()) metrics.push_back(&metric);
  return metrics;
}

}  // namespace

// Sees each item on its way to the replay, which thus keeps its fast path for the metrics, and
// scans a copy on another thread.
class TraceIndex::FirstPass : public TraceReader {
 public:
  explicit FirstPass(TraceIndex& index)
      : index_(index),
        scanner_(index.ScannerAt({}, index.SegmentSteps(0),
                                 [&index](Scanner& scanner) {
                                   index.Keep(scanner.TakeSegment());
                                   return scanner.mark()[kSteps] +
                                          index.SegmentSteps(scanner.mark()[kSteps]);
                                 })),
        entries_(index.header().schema) {}

  const TraceHeader& header() const override { return index_.reader_->header(); }
  const ReadSummary& summary() const override { return index_.reader_->summary(); }

  const TraceItem* Next() override {
    const TraceItem* item = index_.reader_->Next();
    if (item == nullptr) return nullptr;
    if (const auto* chunk = std::get_if<Chunk>(item)) {
      AppendChunk(filling_, packer_.Pack(*chunk));
      if (filling_.size() >= kBatchBytes) HandOver();
      return item;
    }
    CatchUp();
    index_.spool_.StacksChanged();
    if (const auto* checkpoint = std::get_if<Checkpoint>(item)) {
      const bool sound = index_.program_.Knows(checkpoint->state);
      scanner_.Restore(checkpoint->thread, sound ? checkpoint->state : FlowDecoder::State());
    } else {
      scanner_.ForgetStacks();
    }
    return item;
  }

  void Finish() {
    CatchUp();
    Segment last = scanner_.TakeSegment();
    index_.end_ = last.end;
    index_.effort_ = scanner_.effort();
    if (last.steps() != 0) index_.Keep(std::move(last));
    index_.spool_.Finish(scanner_);
  }

 private:
  void HandOver() {
    if (scanned_.valid()) scanned_.get();
    scanning_.swap(filling_);
    filling_.clear();
    scanned_ = std::async(std::launch::async, [this] { Scan(scanning_); });
  }

  void CatchUp() {
    if (scanned_.valid()) scanned_.get();
    Scan(filling_);
    filling_.clear();
  }

  void Scan(std::string_view batch) {
    while (!batch.empty()) {
      const PackedChunk chunk = TakePackedChunk(batch);
      // The reader has decoded the same entries.
      entries_.Decode(chunk.entries, chunk.words).IgnoreError();
      for (const Entry& entry : entries_.entries()) {
        if (entry.record.type != nullptr) index_.Note(entry.record);
      }
      const PhraseBook& book = index_.spool_.Add(chunk, scanner_);
      scanner_.Play(chunk, entries_.entries(), book);
    }
  }

  TraceIndex& index_;
  Scanner scanner_;
  EntryDecoder entries_;
  ChunkPacker packer_;
  std::string filling_;
  std::string scanning_;
  std::future<void> scanned_;  // last, so that its thread ends first
};

// Keeps what the replay has worked out.
class TraceIndex::Finisher : public MetricsOperation {
 public:
  explicit Finisher(TraceIndex& index)
      : MetricsOperation(AllMetrics(), {kSpaces.begin(), kSpaces.end()}, {}), index_(index) {}

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    MetricsOperation::Finish(trace, profile, coverage);
    index_.metrics_ = report();
    index_.profile_ = profile.methods;
    for (const std::string& problem : coverage.problems) {
      notices.push_back("The views show what could be read: " + problem);
    }
    for (const std::string& pattern : coverage.unmatched)
      notices.push_back("In this run, " + pattern);
    if (trace.summary.partial) {
      notices.push_back(absl::StrCat("This covers only parts ", trace.summary.first_part, " to ",
                                     trace.summary.last_part, " of the run."));
    }
    if (!coverage.window.empty()) {
      notices.push_back("This covers only the spec's window, " + DescribeWindow(coverage) + ".");
    }
    for (const RecordType& type : trace.header.schema.types) {
      if (type.period == 1) continue;
      notices.push_back(absl::StrCat("The trace has one ", type.name, " in ", type.period, "."));
    }
    for (const auto& [reason, count] : coverage.lost) {
      notices.push_back("Some events were lost (" + reason + "); see startrail info.");
    }
    if (coverage.untraced_in_application != 0) {
      notices.emplace_back("Some application code went untraced; see startrail info.");
    }
  }

  // Not the index's own, to which the scanner's thread may still add.
  std::vector<std::string> notices;

 private:
  TraceIndex& index_;
};

void TraceIndex::Build(const Replayer& replay) {
  FirstPass pass(*this);
  Finisher finisher(*this);
  replay(pass, finisher);
  pass.Finish();
  notices_.insert(notices_.begin(), finisher.notices.begin(), finisher.notices.end());
  if (!spool_.status().ok()) {
    notices_.push_back("Zooming stops short of single events: " +
                       std::string(spool_.status().message()));
  }
}

void TraceIndex::Note(const Record& record) {
  const RecordType& type = *record.type;
  if (type.kind == RecordKind::kEntity && type.name == "Method" && !record.values.empty()) {
    methods_.push_back(MethodId{record.values[0].number});
  }
  // The replay reports what is wrong with a table.
  if (type.kind != RecordKind::kEvent) return program_.Apply(record).IgnoreError();
  if (type.name == "GCStart") collection_start_ = record.Get("time").number;
  if (type.name != "GCFinish" || !type.FindField("time")) return;
  const uint64_t time = record.Get("time").number;
  const uint64_t start = std::exchange(collection_start_, std::nullopt).value_or(time);
  if (collections_.size() == kMaxCollections) return;
  collections_.push_back(
      {start, time, record.Get("used_before").number, record.Get("used_object_space").number,
       std::string(record.Get("kind").bytes) + " " + std::string(record.Get("cause").bytes)});
  if (collections_.size() == kMaxCollections) {
    notices_.push_back(absl::StrCat("The timeline has only the first ", kMaxCollections, " GCs."));
  }
}

uint64_t TraceIndex::SegmentSteps(uint64_t step) const {
  return std::max({limits_.first_segment_steps, step / kSegmentsPerTrace, merged_steps_,
                   std::min(last_segment_bytes_ * kStepsPerByte, step / kFewestSegmentsPerTrace)});
}

void TraceIndex::Keep(Segment segment) {
  last_segment_bytes_ = segment.memory();
  memory_ += last_segment_bytes_;
  segments_.push_back(std::move(segment));
  if (memory_ <= limits_.memory) return;
  Counter scratch;
  while (memory_ > limits_.memory / 4 * 3 && segments_.size() > 1) {
    merged_steps_ = std::max(merged_steps_ + merged_steps_ / 4 + 1,
                             segments_.back().end[kSteps] / segments_.size());
    std::vector<Segment> merged;
    memory_ = 0;
    for (size_t next = 0; next < segments_.size();) {
      Segment& grown = merged.emplace_back(std::move(segments_[next++]));
      const size_t alone = next;
      while (next < segments_.size() && grown.steps() + segments_[next].steps() <= merged_steps_) {
        grown.Absorb(std::move(segments_[next++]));
      }
      if (next != alone) grown.Pack(scratch);
      memory_ += grown.memory();
    }
    segments_ = std::move(merged);
  }
}

}  // namespace startrail::viewer
