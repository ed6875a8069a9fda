// Builds a TraceIndex, in one pass over the trace.
#include <algorithm>
#include <utility>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/serial_worker.h"
#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/operations/coverage_notes.h"
#include "tools/analyzer/replay.h"
#include "tools/analyzer/replay/retired_classes.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/walk/chosen_call.h"

namespace startrail::viewer {
namespace {

// A bucket is this many times shorter than the trace before it.
constexpr uint64_t kBucketsPerTrace = 2048;
// It also has at least this many steps for each byte of the bucket before it, so that summing it up
// takes less time than scanning it. That rule yields if it would leave too few buckets for a view.
constexpr uint64_t kStepsPerByte = 8;
constexpr uint64_t kFewestBucketsPerTrace = 200;
// The progress that is shown is the replay's, so the scanner must not be far behind it.
constexpr size_t kItemsPerTask = 64;
constexpr uint64_t kMaxScanBacklog = 32;

}  // namespace

// Scans each item that goes to the replay that gives the metrics. With a second reader, it follows
// that replay on another core, and so sees the same items even if the file grows meanwhile.
class TraceIndex::FirstPass : public TraceReader {
 public:
  explicit FirstPass(TraceIndex& index)
      : index_(index),
        retired_(index.program_, index.limits_.retired_bytes),
        scanner_(index.ScannerAt({}, index.BucketSteps(0), [&index](Scanner& scanner) {
          index.Keep(scanner.TakeBucket());
          return scanner.position()[kSteps] + index.BucketSteps(scanner.position()[kSteps]);
        })) {}

  const TraceHeader& header() const override { return index_.reader_->header(); }
  const ReadSummary& summary() const override { return index_.reader_->summary(); }
  absl::StatusOr<std::unique_ptr<TraceReader>> ReadFrom(
      const ReadPosition& position) const override {
    return index_.reader_->ReadFrom(position);
  }

  const TraceItem* Next() override {
    const TraceItem* item = index_.reader_->Next();
    if (index_.follower_ == nullptr) {
      Scan(item);
    } else if (item == nullptr || ++unscanned_ == kItemsPerTask) {
      worker_.Add([this, items = std::exchange(unscanned_, 0)] {
        for (size_t i = 0; i < items; ++i) Scan(index_.follower_->Next());
      });
      worker_.Wait(item == nullptr ? 0 : kMaxScanBacklog);
    }
    return item;
  }

  void Finish() {
    worker_.Wait();
    TimeBucket last = scanner_.TakeBucket();
    index_.end_ = last.end;
    index_.effort_ = scanner_.effort();
    if (last.steps() != 0) index_.Keep(std::move(last));
    index_.restarts_->Finish(scanner_);
  }

 private:
  void Scan(const TraceItem* item) {
    const Chunk* const chunk = std::get_if<Chunk>(item);
    ForEachRecord(chunk, [&](const Record& record) {
      index_.Note(record);
      if (record.type->kind == RecordKind::kTable) retired_.Learn(record, chunk->time);
    });
    if (item != nullptr) index_.restarts_->Play(*item, scanner_);
    if (chunk == nullptr || !retired_.due()) return;
    index_.restarts_->EndEra(scanner_);
    const RetiredCode code = retired_.ForgetAtOnce(scanner_.MethodsWithFrames());
    scanner_.StartEra([&](MethodId id) { return !code.methods.contains(id); });
  }

  TraceIndex& index_;
  RetiredClasses retired_;
  Scanner scanner_;
  size_t unscanned_ = 0;
  SerialWorker worker_;  // last, so that it stops first
};

// Keeps what the replay has worked out.
class TraceIndex::Finisher : public MetricsOperation {
 public:
  explicit Finisher(TraceIndex& index) : MetricsOperation(index.spaces_), index_(index) {}

  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    MetricsOperation::OnRetire(trace, code);
    index_.profiles_.AddRetired(code.profile.methods);
  }
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    MetricsOperation::Finish(trace, profile, coverage);
    index_.metrics_ = report();
    index_.profiles_.SetRest(profile.methods);
    for (const std::string& problem : coverage.problems) {
      notices.push_back("The views show what could be read: " + problem);
    }
    for (std::string& note : CoverageNotes(*index_.reader_, coverage)) {
      note[0] = absl::ascii_toupper(note[0]);
      notices.push_back(note.ends_with('?') ? note : note + ".");
    }
    if (!index_.part_.whole()) {
      notices.emplace_back("This covers only the part of the run that the command line chose.");
    }
    for (const absl::Status& status :
         {coverage.part, index_.spaces_.CheckSpace(trace.program, Space::kWhole)}) {
      if (!status.ok()) notices.emplace_back(status.message());
    }
  }

  // They come before the index's own.
  std::vector<std::string> notices;

 private:
  TraceIndex& index_;
};

void TraceIndex::Build(const Replayer& replay) {
  // A thread may get its name late, so a stream must be there in full before any is chosen.
  if ((!part_.threads.empty() || !part_.at.empty()) && !reader_->ReadFrom({}).ok()) {
    while (reader_->Next() != nullptr) continue;
    absl::StatusOr<std::unique_ptr<TraceReader>> saved = reader_->ReadFrom({});
    if (saved.ok()) reader_ = *std::move(saved);
  }
  absl::Status chosen = part_.at.empty() ? absl::OkStatus() : reader_->ReadFrom({}).status();
  if (chosen.ok()) chosen = ChooseCall(*reader_, part_);
  if (!chosen.ok()) notices_.emplace_back(chosen.message());
  threads_.emplace(part_.threads, *reader_);
  if (ReplayOptions().Jobs() > 1) follower_ = reader_->ReadFrom({}).value_or(nullptr);
  restarts_.emplace(follower_ != nullptr ? *follower_ : *reader_, program_);
  FirstPass pass(*this);
  Finisher finisher(*this);
  replay(pass, finisher);
  pass.Finish();
  notices_.insert(notices_.begin(), finisher.notices.begin(), finisher.notices.end());
  if (const absl::Status status = program_.archive()->status(); !status.ok())
    notices_.push_back("Some unloaded classes have no names: " + std::string(status.message()));
  const absl::Status rereading = reader_->ReadFrom({}).status();
  can_reread_ = rereading.ok();
  if (!can_reread_) {
    notices_.push_back("Zooming stops short of single events: " + std::string(rereading.message()));
  }
}

void TraceIndex::Note(const Record& record) {
  const RecordType& type = *record.type;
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

uint64_t TraceIndex::BucketSteps(uint64_t step) const {
  return std::max({limits_.first_bucket_steps, step / kBucketsPerTrace, merged_steps_,
                   std::min(last_bucket_bytes_ * kStepsPerByte, step / kFewestBucketsPerTrace)});
}

void TraceIndex::Keep(TimeBucket bucket) {
  last_bucket_bytes_ = bucket.memory();
  memory_ += last_bucket_bytes_;
  buckets_.push_back(std::move(bucket));
  if (memory_ <= limits_.memory) return;
  Counter scratch;
  while (memory_ > limits_.memory / 4 * 3 && buckets_.size() > 1) {
    merged_steps_ = std::max(merged_steps_ + merged_steps_ / 4 + 1,
                             buckets_.back().end[kSteps] / buckets_.size());
    std::vector<TimeBucket> merged;
    memory_ = 0;
    for (size_t next = 0; next < buckets_.size();) {
      TimeBucket& grown = merged.emplace_back(std::move(buckets_[next++]));
      const size_t alone = next;
      while (next < buckets_.size() && grown.steps() + buckets_[next].steps() <= merged_steps_) {
        grown.Absorb(std::move(buckets_[next++]));
      }
      if (next != alone) grown.Pack(scratch);
      memory_ += grown.memory();
    }
    buckets_ = std::move(merged);
  }
}

}  // namespace startrail::viewer
