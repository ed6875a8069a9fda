#include "tools/analyzer/replay.h"

#include <algorithm>
#include <optional>
#include <variant>

#include "absl/strings/str_format.h"
#include "base/resource_limits.h"
#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/model/problems.h"
#include "tools/analyzer/replay/chunk_replayer.h"
#include "tools/analyzer/replay/dispatch.h"
#include "tools/analyzer/replay/replay_workers.h"
#include "tools/analyzer/replay/retired_classes.h"
#include "tools/analyzer/replay/spec_matches.h"

namespace startrail {
namespace {

// Does all that needs the order of the trace.
class TraceReplayer final : OrderedListener {
 public:
  TraceReplayer(TraceReader& reader, const Dispatch& dispatch)
      : reader_(reader),
        dispatch_(dispatch),
        program_(std::ranges::any_of(dispatch.needs, &Needs::recall)
                     ? std::make_shared<ClassArchive>(/*recalls=*/true)
                     : nullptr),
        trace_{reader.header(), program_, reader.summary(),
               dispatch.options.part.whole() ? nullptr : &chosen_, &dispatch.options.part},
        thread_end_(trace_.header.schema.Find("ThreadEnd")),
        thread_entity_(trace_.header.schema.Find("Thread")),
        chosen_(dispatch.options.part.threads, reader),
        replayer_(trace_, dispatch, this),
        workers_(trace_, dispatch,
                 dispatch.trigger == nullptr && dispatch.options.part.whole()
                     ? dispatch.options.Jobs() - 1
                     : 0) {}
  // They read the program.
  ~TraceReplayer() override {
    if (dispatch_.builder != nullptr) dispatch_.builder->Stop();
  }

  Coverage Run() {
    for (Operation* operation : dispatch_.operations) operation->Start(trace_);
    if (std::ranges::all_of(dispatch_.operations, &Operation::TakesRetired))
      retired_.emplace(program_, dispatch_.options.retired_bytes);
    coverage_.read_to_end = ReadAll();
    workers_.Wait();
    for (auto& [id, thread] : threads_) Close(thread);
    EndInterval(/*last=*/true);

    for (const auto& [kind, name] : dispatch_.builder ? dispatch_.builder->flaws() : Flaws()) {
      problems_.Add(kind, [&text = name] { return text; });
    }
    coverage_.problems = reader_.summary().problems;
    for (std::string& line : problems_.Lines()) coverage_.problems.push_back(std::move(line));
    // A part read alone lacks the classes and threads that came later, or were gone by then.
    if (coverage_.read_to_end && !trace_.summary.partial) MatchSpec(trace_, coverage_);
    if (coverage_.read_to_end) coverage_.part = dispatch_.options.part.Check(program_);
    if (coverage_.read_to_end) coverage_.part.Update(replayer_.CheckCall());
    for (Operation* operation : dispatch_.operations) operation->Finish(trace_, total_, coverage_);
    if (const auto& archive = program_.archive();
        archive != nullptr && archive->recalls() && !archive->status().ok()) {
      coverage_.problems.push_back("some unloaded classes have no names: " +
                                   std::string(archive->status().message()));
    }
    return coverage_;
  }

 private:
  // False if the operations had enough before the end.
  bool ReadAll() {
    while (const TraceItem* item = reader_.Next()) {
      if (const auto* chunk = std::get_if<Chunk>(item)) {
        ReplayChunk(*chunk);
        bool wanted = false;
        for (Operation* operation : dispatch_.operations) wanted |= operation->AfterChunk(*chunk);
        if (!wanted) return false;
        if (retired_ && retired_->due()) ForgetRetired(*retired_);
        continue;
      }
      workers_.Wait();
      if (const auto* checkpoint = std::get_if<Checkpoint>(item)) {
        Restore(*checkpoint);
      } else {
        // What was lost may be described again, and the counters must not see that early.
        if (dispatch_.builder != nullptr) dispatch_.builder->Wait();
        for (auto& [id, thread] : threads_) thread.Restart(nullptr, replayer_.GateAt({}));
      }
    }
    return true;
  }

  ThreadReplay& Thread(ThreadId id) {
    const auto [found, added] = threads_.try_emplace(id, id, program_.tables(), dispatch_);
    ThreadReplay& thread = found->second;
    if (added) {
      thread.chosen = chosen_.Has(id);
      thread.gate = replayer_.GateAt({});
    } else if (!thread.chosen && chosen_.Has(id)) {
      thread.Choose(replayer_.GateAt(thread.decoder.stack()));
    }
    return thread;
  }

  void ReplayChunk(const Chunk& chunk) {
    ThreadReplay& thread = Thread(chunk.thread);
    chunk_time_ = chunk.time;
    if (dispatch_.trigger != nullptr) {
      dispatch_.trigger->BeforeChunk(chunk);
      if (dispatch_.trigger->due()) OnTrigger();
    }
    const bool ordered =
        thread.ordered || thread.ended ||
        std::ranges::any_of(chunk.entries, [&](const Entry& entry) {
          return entry.record.type != nullptr && dispatch_.For(entry.record).ordered;
        });
    if (!ordered && workers_.Accept(thread, chunk)) return;
    workers_.Recall(thread);
    replayer_.Replay(thread, chunk);
    // A virtual thread still has frames to leave after its end is announced.
    if (thread.ended && thread.decoder.stack().empty()) {
      Close(thread);
      threads_.erase(chunk.thread);
    }
  }

  void OnRecord(ThreadReplay& thread, const Record& record, bool in_part) override {
    const RecordKind kind = record.type->kind;
    // No worker may read the program while it changes.
    if (kind == RecordKind::kEntity || kind == RecordKind::kTable) workers_.Wait();
    if (kind != RecordKind::kEvent) Learn(record);
    thread.ended |= record.type == thread_end_ && thread.id != ThreadId::kNone;
    if (!in_part) return;
    for (Operation* observer : dispatch_.For(record).observers) {
      observer->Observe(thread.id, record);
    }
  }

  void OnTrigger() override { EndInterval(/*last=*/false); }

  void EndInterval(bool last) {
    Profile profile;
    for (Operation* operation : dispatch_.operations) operation->Contribute(profile, last);
    if (dispatch_.trigger == nullptr) {
      // That has counts if classes were retired.
      profile.Add(total_);
      total_ = std::move(profile);
      return;
    }
    if (retired_) profile.Add(std::exchange(interval_, {}));
    const Interval interval = dispatch_.trigger->EndInterval();
    for (Operation* operation : dispatch_.operations) {
      operation->OnInterval(trace_, profile, interval);
    }
    total_.Add(profile);
  }

  void ForgetRetired(RetiredClasses& retired) {
    workers_.Wait();
    if (dispatch_.builder != nullptr)
      dispatch_.builder->Contribute(dispatch_.trigger ? interval_ : total_, /*last=*/false);
    absl::flat_hash_set<MethodId> with_frames;
    for (const auto& [id, thread] : threads_)
      AddMethodsOf(thread.decoder.state(), program_.tables(), with_frames);
    if (const auto& call = dispatch_.options.part.call; call && call->start)
      AddMethodsOf(call->start->state, program_.tables(), with_frames);
    const RetiredCode code = retired.Take(total_, with_frames, interval_);
    for (Operation* operation : dispatch_.operations) operation->OnRetire(trace_, code);
    replayer_.ForgetSegments();
    workers_.ForgetSegments();
    absl::flat_hash_set<ClassId> wanted;
    for (const Operation* operation : dispatch_.operations)
      operation->AddWantedClasses(program_, wanted);
    retired.Forget(code, std::move(wanted));
  }

  void Learn(const Record& record) {
    const absl::Status status = program_.Apply(record);
    if (!status.ok()) problems_.Add(std::string(status.message()));
    if (absl::IsAlreadyExists(status) && !retired_) {
      problems_.Add("this command cannot follow a run that uses tokens again; give it fewer parts");
    }
    if (retired_ && record.type->kind == RecordKind::kTable) retired_->Learn(record, chunk_time_);
    if (record.type == thread_entity_) LearnName(ThreadId{record.Get("id").number});
    if (record.type->name == "Lost") ++coverage_.lost[std::string(record.Get("reason").bytes)];
    if (record.type->name == "Window") {
      const std::string state(record.Get("state").bytes);
      coverage_.window[state] = record.Get("time").number;
      if (state == "open") coverage_.window.erase("closed");
      coverage_.window_openings += state == "open" ? 1 : 0;
    }
    // The gc- reasons name no class, and tell of missing fields, not of code.
    if (record.type->name == "Untraced" && !record.Get("reason").bytes.starts_with("gc-") &&
        !program_.Class(ClassId{record.Get("class_id").number}).library) {
      ++coverage_.untraced_in_application;
    }
  }

  void LearnName(ThreadId id) {
    if (chosen_.Has(id)) return;
    chosen_.Learn(id, {.name = program_.Thread(id).name});
    if (!chosen_.Has(id) || !threads_.contains(id)) return;
    problems_.Add(
        "--thread missed the start of a thread that got its name late; read a file, not "
        "a stream",
        [&] { return program_.Thread(id).name; });
  }

  void Restore(const Checkpoint& checkpoint) {
    const bool valid = program_.Knows(checkpoint.state);
    if (!valid) problems_.Add("a checkpoint has a token that is in no flow table of its method");
    ThreadReplay& thread = Thread(checkpoint.thread);
    const std::vector<Frame> stack = valid ? checkpoint.state.stack : std::vector<Frame>();
    // One chosen call goes on if the checkpoint confirms it.
    const bool goes_on = dispatch_.options.part.call &&
                         ConfirmedFrames(thread.decoder.stack(), stack) > thread.gate.next_below();
    thread.Restart(valid ? &checkpoint.state : nullptr,
                   goes_on ? thread.gate : replayer_.GateAt(stack));
  }

  void Close(ThreadReplay& thread) {
    thread.Close();
    problems_.Merge(thread.problems);
  }

  TraceReader& reader_;
  const Dispatch& dispatch_;
  Program program_;
  const TraceView trace_;
  const RecordType* thread_end_;
  const RecordType* thread_entity_;
  ChosenThreads chosen_;
  Problems problems_;
  Coverage coverage_;
  Profile total_;
  Profile interval_;  // what was counted of it before classes were last retired
  std::optional<RetiredClasses> retired_;  // unless some operation needs every class to the end
  uint64_t chunk_time_ = 0;
  std::map<ThreadId, ThreadReplay> threads_;
  ChunkReplayer replayer_;
  ReplayWorkers workers_;  // last, so that its threads stop first
};

}  // namespace

size_t ReplayOptions::Jobs() const { return jobs != 0 ? jobs : ResourceLimits::Own().cores; }

absl::StatusOr<Coverage> Replay(TraceReader& reader, std::span<Operation* const> operations,
                                const ReplayOptions& options) {
  const absl::StatusOr<Dispatch> dispatch =
      Dispatch::Flatten(operations, reader.header().schema, options);
  if (!dispatch.ok()) return dispatch.status();
  return TraceReplayer(reader, *dispatch).Run();
}

std::string DescribeWindow(const Coverage& coverage) {
  const auto& times = coverage.window;
  if (!times.contains("open")) return "which never opened";
  const auto seconds = [&](const char* state) {
    return absl::StrFormat("%.3f s", static_cast<double>(times.at(state)) / 1e9);
  };
  const uint64_t openings = coverage.window_openings;
  return (coverage.window_has_only_calls ? "each call that it names, " : "") +
         (openings > 1 ? absl::StrFormat("which opened %d times, last ", openings) : "") + "from " +
         seconds("open") + " to " + (times.contains("closed") ? seconds("closed") : "the end");
}

}  // namespace startrail
