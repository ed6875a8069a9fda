// startrail export perfetto: calls, collections and waits on a timeline.
#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/analyses/source_places.h"
#include "tools/analyses/thread_waits.h"
#include "tools/analyses/timeline.h"
#include "tools/exports/exporter.h"
#include "tools/exports/perfetto_writer.h"
#include "tools/exports/time_window.h"

namespace startrail {
namespace {

using Track = PerfettoWriter::Track;

// Perfetto's trace processor drops the begin of a slice that has 512 others around it on its track,
// and its end then closes one of those.
constexpr size_t kCallsPerTrack = 500;
// Past this, a run that unloads classes may have a name written twice.
constexpr size_t kMostLabels = 50'000;

struct SliceChoice {
  TimeWindow window;
  uint64_t min_duration = 0;
  LabelRule labels;
};

class Slices : public Operation {
 public:
  Slices(const SliceChoice& choice, ExportOutput& out) : choice_(choice), out_(out) {}

  Needs needs() const override { return {.flow = true}; }

  void Start(const TraceView& trace) override {
    trace_ = &trace;
    labels_.emplace(trace.program, choice_.labels);
    writer_.emplace(out_, trace.header.process_id, "java");
  }

  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& /*decoder*/) override {
    return std::make_unique<ThreadSlices>(*this, thread);
  }

  bool AfterChunk(const Chunk& chunk) override {
    if (now_ == 0 && trace_->header.part > 1) start_ = chunk.time;
    now_ = std::max(now_, chunk.time);
    if (const auto shard = shards_.find(chunk.thread); shard != shards_.end()) {
      shard->second->EndChunk(chunk.time);
    }
    return out_.ok();
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    labels_->ForgetIds();
    if (labels_->size() > kMostLabels) DropUnusedLabels();
  }
  // The trace may lack the end of a wait.
  void AddWantedClasses(const Program& program,
                        absl::flat_hash_set<ClassId>& wanted) const override {
    for (const auto& [thread, shard] : shards_) {
      for (const ThreadWait& wait : shard->waits().Unfinished())
        wanted.insert({wait.class_id, program.Method(wait.site.method).class_id});
    }
  }

  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    out_.Refuse(CheckWorkIn(choice_.labels.space, labels_->size() > 1 || dropped_labels_ ||
                                                      !HasCallStacks(trace_->header.schema)));
    if (slices_ != 0) return;
    if (choice_.min_duration != 0) {
      out_.Refuse(absl::NotFoundError("--min-duration is longer than all that was chosen"));
    } else if (choice_.window.given()) {
      out_.Refuse(choice_.window.MatchedNothing(now_));
    }
    out_.Note("the trace has no calls, waits or collections to show");
  }

 private:
  class ThreadSlices final : public TimelineShard {
   public:
    ThreadSlices(Slices& owner, ThreadId thread)
        : TimelineShard(*owner.trace_, *owner.labels_, owner.start_),
          owner_(owner),
          thread_(thread),
          waits_(owner.trace_->header.schema) {
      owner_.shards_[thread] = this;
    }

    void OnRecord(const Record& record) override {
      TimelineShard::OnRecord(record);
      owner_.OnRecord(record);
      if (const std::optional<ThreadWait> wait = waits_.Take(record); wait && wait->end) Add(*wait);
    }

    void Close() override {
      EndAt(owner_.now_);
      for (const ThreadWait& wait : waits_.Unfinished()) Add(wait);
      owner_.shards_.erase(thread_);
    }

    void Relabel(absl::FunctionRef<void(Labels::Id&)> replace) override {
      TimelineShard::Relabel(replace);
      for (auto& [label, start] : calls_) replace(label);
    }

    const ThreadWaits& waits() const { return waits_; }

   private:
    void Begin(Labels::Id label, uint64_t time) override { calls_.emplace_back(label, time); }

    // Only its end tells whether a call is wanted. If so, then so are the calls around it.
    void End(uint64_t time) override {
      if (owner_.Wants(calls_.back().second, time)) {
        for (; begun_ < calls_.size(); ++begun_) {
          const auto& [label, start] = calls_[begun_];
          owner_.Begin(CallTrack(begun_), start, owner_.NameOf(label));
        }
      }
      if (begun_ == calls_.size()) owner_.End(CallTrack(--begun_), time);
      calls_.pop_back();
    }

    void Add(const ThreadWait& wait) {
      static constexpr std::array kVerbs = {"blocked", "waiting", "parked"};
      const uint64_t end = wait.end.value_or(std::max(owner_.now_, wait.start));
      if (!owner_.Wants(wait.start, end)) return;
      const Program& program = owner_.trace_->program;
      std::string name = kVerbs[wait.kind];
      if (wait.class_id != ClassId::kNone)
        name += " on " + StableName(program.Class(wait.class_id));
      const SourcePlace place = PlaceOf(program, wait.site);
      const std::string line = place.FileAndLine();
      std::vector<PerfettoWriter::Detail> details;
      if (!place.method.name.empty()) details.emplace_back("method", place.method.name);
      if (!line.empty()) details.emplace_back("line", line);
      if (wait.object != ObjectId::kNone) {
        details.emplace_back("object", static_cast<uint64_t>(wait.object));
      }
      if (wait_track_ == 0) wait_track_ = owner_.writer_->AddTrack(CallTrack(0), "waits");
      owner_.Begin(wait_track_, wait.start, owner_.writer_->Intern(name), details);
      owner_.End(wait_track_, end);
    }

    // For a call with this many below it. The first is the thread's own track.
    Track CallTrack(size_t depth) {
      PerfettoWriter& writer = *owner_.writer_;
      if (call_tracks_.empty()) {
        call_tracks_.push_back(writer.AddThread(static_cast<uint64_t>(thread_),
                                                owner_.trace_->program.Thread(thread_).name));
      }
      while (call_tracks_.size() <= depth / kCallsPerTrack) {
        call_tracks_.push_back(writer.AddTrack(
            call_tracks_[0],
            absl::StrCat("calls from depth ", call_tracks_.size() * kCallsPerTrack + 1)));
      }
      return call_tracks_[depth / kCallsPerTrack];
    }

    Slices& owner_;
    const ThreadId thread_;
    ThreadWaits waits_;
    std::vector<std::pair<Labels::Id, uint64_t>> calls_;  // with their starts
    size_t begun_ = 0;                                    // how many of them are written
    std::vector<Track> call_tracks_;
    Track wait_track_ = 0;
  };

  void DropUnusedLabels() {
    const Labels old = std::exchange(*labels_, Labels(trace_->program, choice_.labels));
    for (const auto& [thread, shard] : shards_) {
      shard->Relabel([&](Labels::Id& label) {
        if (label != Labels::kNone) label = labels_->Intern(old[label]);
      });
    }
    names_.clear();
    writer_->ForgetNames();
    dropped_labels_ = true;
  }

  bool Wants(uint64_t start, uint64_t end) const {
    return end - start >= choice_.min_duration && choice_.window.Overlaps(start, end);
  }

  void Begin(Track track, uint64_t time, PerfettoWriter::Name name,
             const std::vector<PerfettoWriter::Detail>& details = {}) {
    ++slices_;
    writer_->Begin(track, std::max(time, choice_.window.from()), name, details);
  }
  void End(Track track, uint64_t time) { writer_->End(track, std::min(time, choice_.window.to())); }

  PerfettoWriter::Name NameOf(Labels::Id label) {
    if (label >= names_.size()) names_.resize(labels_->size());
    if (names_[label] == 0) names_[label] = writer_->Intern((*labels_)[label].name);
    return names_[label];
  }

  void OnRecord(const Record& record) {
    const std::string_view type = record.type->name;
    const std::optional<uint64_t> time = TimeOf(record);
    if (!time) return;
    if (type == "Window" && record.Get("state").bytes == "open") start_ = *time;
    if (type == "GCStart") pause_start_ = time;
    if (type != "GCFinish" || !pause_start_) return;
    const uint64_t start = std::min(*std::exchange(pause_start_, std::nullopt), *time);
    if (choice_.window.Overlaps(start, *time)) AddPause(start, *time, record);
  }

  void AddPause(uint64_t start, uint64_t end, const Record& finish) {
    std::vector<PerfettoWriter::Detail> details;
    for (size_t i = 0; i < finish.values.size(); ++i) {
      const Field& field = finish.type->fields[i];
      if (field.type == FieldType::kString)
        details.emplace_back(field.name, finish.values[i].bytes);
      if (field.role == FieldRole::kAmount)
        details.emplace_back(field.name, finish.values[i].number);
    }
    const std::string kind(finish.Get("kind").bytes);
    if (gc_track_ == 0) gc_track_ = writer_->AddTrack(PerfettoWriter::kProcess, "GC");
    Begin(gc_track_, start, writer_->Intern(kind.empty() ? "GC" : "GC " + kind), details);
    End(gc_track_, end);
    for (const auto& [time, field] :
         {std::pair(start, "used_before"), std::pair(end, "used_object_space")}) {
      if (finish.Get(field).number == 0 || !choice_.window.Overlaps(time, time)) continue;
      if (heap_track_ == 0) heap_track_ = writer_->AddByteCounter("heap in use");
      writer_->Count(heap_track_, time, finish.Get(field).number);
    }
  }

  const SliceChoice& choice_;
  ExportOutput& out_;
  const TraceView* trace_ = nullptr;
  std::optional<Labels> labels_;
  std::optional<PerfettoWriter> writer_;
  std::map<ThreadId, ThreadSlices*> shards_;
  std::vector<PerfettoWriter::Name> names_;  // by label
  uint64_t start_ = 0;                       // of what the trace covers
  uint64_t now_ = 0;
  uint64_t slices_ = 0;
  bool dropped_labels_ = false;
  std::optional<uint64_t> pause_start_;
  Track gc_track_ = 0;
  Track heap_track_ = 0;
};

class PerfettoExporter : public Exporter {
  Traits traits() const override {
    return {
        .binary = true, .streams = true, .smaller = "--min-duration 100us, --thread or --space"};
  }

  void Declare(Arguments& arguments) override {
    choice_.window.Declare(arguments);
    arguments.Add("--min-duration", min_duration_,
                  "Leave out shorter calls and waits, as in 100us");
    spaces_.Declare(arguments);
  }

  absl::Status Resolve() override {
    choice_.labels = {LabelKind::kMethod, spaces_.space(), spaces_.rule()};
    absl::Status status = choice_.window.Resolve();
    status.Update(ParseNanos("--min-duration", min_duration_, choice_.min_duration));
    return status;
  }

  std::vector<Need> events() const override {
    return {{"MethodEntry", "time"},
            {"MethodExit", "time"},
            {"GCStart", "time"},
            {"GCFinish", "time"},
            {"MonitorContendedEnter", "time"},
            {"MonitorContendedEntered", "time"}};
  }

  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& out) override {
    if (HasCallStacks(schema) && !CheckMeasure(schema, kByTime).ok()) {
      out.Note(
          "the calls' order is exact, but their times are estimates; for real ones, add to the "
          "spec: event MethodEntry { time: yes; } event MethodExit { time: yes; }");
    }
    analysis.Use<Slices>(choice_, out);
    return absl::OkStatus();
  }

  bool TakesRetired() const override { return true; }

  SliceChoice choice_;
  std::string min_duration_;
};

const RegisterExporter<PerfettoExporter> kPerfetto(
    "perfetto", "Calls, collections and waits on a timeline, for ui.perfetto.dev");

}  // namespace
}  // namespace startrail
