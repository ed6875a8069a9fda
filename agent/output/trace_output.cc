#include "agent/output/trace_output.h"

#include <algorithm>
#include <array>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kDropBacklog = size_t{4} << 20;
constexpr size_t kResumeBacklog = kDropBacklog / 2;
// However small split= is, a part is not all repetition.
constexpr uint64_t kMaxRepeatedPerNewByte = 8;

TraceHeader WithParts(TraceHeader header, const OutputOptions& options) {
  if (options.split_bytes != 0) {
    header.part = 1;
    header.keep_parts = options.keep_parts;
  }
  return header;
}

}  // namespace

TraceOutput::TraceOutput(const OutputOptions& options, const TraceHeader& header,
                         const Window& window, Intake& intake, Sink& sink)
    : options_(options),
      intake_(intake),
      sink_(sink),
      writer_(sink, WithParts(header, options), options.compression, options.zstd_level),
      decoder_(header.schema) {
  sink_.Flush();
  if (options.split_bytes != 0 || options.drop_when_full ||
      FlowFilter::IsNeeded(header.schema, window)) {
    filter_.emplace(intake.schema(), header.schema, window, header.engine == "step");
  }
  if (window.IsWholeRun()) return;
  WriteWindowState(window.each.empty() ? filter_->gate().state() : WindowGate::State::kWaiting, 0);
}

void TraceOutput::Write(const Job& job) {
  if (job.kind == Job::Kind::kPause) return filter_->Pause();
  if (job.kind == Job::Kind::kResume) return filter_->Resume(job.stacks, job.calls);
  if (job.kind == Job::Kind::kEdge) return ReachEdge(job);
  job.kind == Job::Kind::kStack ? RestartThread(job.stacks.front()) : WriteChunk(job);
}

void TraceOutput::ReachEdge(const Job& job) {
  const std::vector<Checkpoint> open_stacks = filter_->Checkpoints();
  filter_->ReachEdge(job.edges);
  FollowWindowStart(job.time);
  FollowWindowEnd(job.time);
  if (filter_->gate().state() != WindowGate::State::kWaiting) return;
  // It may open again, and a reader must not take the calls that are under way then for these.
  for (const Checkpoint& stack : open_stacks) writer_.WriteCheckpoint({stack.thread, {}});
}

void TraceOutput::RestartThread(const Checkpoint& stack) {
  if (filter_->Restart(stack) && window_state_ == WindowGate::State::kOpen)
    writer_.WriteCheckpoint(filter_->CheckpointOf(stack.thread));
}

void TraceOutput::WriteChunk(const Job& job) {
  if (job.words.size == 0 && job.entries.empty() && job.counters.empty()) return;
  if (!filter_) return writer_.WritePackedChunk(job.thread, job.time, job.words, job.entries);
  // Both write checkpoints, which must not yet include this job.
  WatchBacklog();
  if (PartIsFull()) StartNextPart();
  filter_->AddCounters(job.thread, job.counters);
  job.words.Unpack(unpacked_);
  const FlowFilter::Output chunk = filter_->Process(job.thread, unpacked_, job.entries);
  const bool has_output = !chunk.words.empty() || !chunk.entries.empty();
  FollowWindowStart(job.time);
  if (has_output && dropping_) {
    Drop(job, chunk);
  } else if (has_output) {
    writer_.WritePackedChunk(job.thread, job.time, intake_.packer().Pack(chunk.words),
                             chunk.entries);
  }
  FollowWindowEnd(job.time);
}

void TraceOutput::Tick(uint64_t time, bool with_counters) {
  if (filter_) {
    WatchBacklog();
    filter_->ReachTime(time);
    FollowWindowStart(time);
    FollowWindowEnd(time);
  }
  // Counts may name a thread or a class for as long as they are not written.
  if (!filter_ || !filter_->holds_counts() || (with_counters && !dropping_)) {
    WriteCounts(time);
    Retire(intake_.retirements().TakeDue(time), time);
  }
  Flush();
}

void TraceOutput::Retire(const std::vector<Retired>& due, uint64_t time) {
  EntryList classes;
  for (const Retired& retired : due) {
    if (retired.entity == RecordId::kClass)
      intake_.encoder().Add(classes, 0, RecordId::kClassRetired, {retired.id});
  }
  // First, so that later parts repeat these records for just as long as their classes.
  if (!classes.empty()) writer_.WriteChunk(ThreadId::kNone, time, {}, classes);
  for (const Retired& retired : due) {
    if (filter_) filter_->Forget(retired);
    writer_.Retire(retired.entity, retired.id);
    for (const Retired::Method& method : retired.methods) {
      intake_.tokens().GiveBack(method.first_token, method.tokens);
      intake_.graph_sites().GiveBack(method.first_site, method.sites);
    }
  }
}

void TraceOutput::Flush() {
  writer_.Flush();
  sink_.Flush();
}

std::optional<uint64_t> TraceOutput::NextWindowTime() const {
  return filter_ ? filter_->gate().NextTime() : std::nullopt;
}

void TraceOutput::WriteCounts(uint64_t time) {
  if (!filter_) return;
  for (const ThreadId thread : filter_->ThreadsWithCounts()) {
    if (PartIsFull()) StartNextPart();
    writer_.WriteChunk(thread, time, {}, filter_->TakeCounts(thread));
  }
}

void TraceOutput::Finish() {
  WriteCounts(intake_.Now());
  WriteLosses();
  TraceFooter footer;
  footer.time = intake_.Now();
  footer.dropped_words = total_loss_.words;
  footer.dropped_records = total_loss_.records;
  footer.peak_buffer_bytes = intake_.meter().peak() + intake_.packer().peak_bytes();
  footer.counted = intake_.Totals();
  if (filter_) filter_->AddTotals(footer.counted);
  writer_.Finish(std::move(footer));
  sink_.Drain();
}

void TraceOutput::WriteWindowState(WindowGate::State state, uint64_t time) {
  constexpr std::array kNames = {"waiting", "open", "closed"};
  EntryList note;
  intake_.encoder().Add(note, 0, RecordId::kWindow, {time, kNames[static_cast<size_t>(state)]});
  writer_.WriteChunk(ThreadId::kNone, time, {}, note);
  window_state_ = state;
}

void TraceOutput::FollowWindowStart(uint64_t time) {
  const std::optional<std::vector<Checkpoint>> checkpoints = filter_->TakeOpening();
  if (!checkpoints) return;
  WriteWindowState(WindowGate::State::kOpen, time);
  for (const Checkpoint& checkpoint : *checkpoints) writer_.WriteCheckpoint(checkpoint);
}

void TraceOutput::FollowWindowEnd(uint64_t time) {
  using enum WindowGate::State;
  const WindowGate::State state = filter_->gate().state();
  if (window_state_ == kOpen ? state != kOpen : window_state_ == kWaiting && state == kClosed)
    WriteWindowState(kClosed, time);
}

bool TraceOutput::PartIsFull() const {
  const uint64_t limit = options_.split_bytes;
  const uint64_t opening = writer_.opening_bytes();
  // Else the classes that load after a window has closed would push it out of the parts kept.
  const bool is_over = window_state_ == WindowGate::State::kClosed;
  return limit != 0 && !is_over && opening + writer_.new_bytes() >= limit &&
         writer_.new_bytes() > std::max(limit / 2, opening / kMaxRepeatedPerNewByte);
}

void TraceOutput::StartNextPart() {
  writer_.EndPart();
  sink_.NextPart();
  writer_.StartPart(filter_->Checkpoints());
}

void TraceOutput::WatchBacklog() {
  if (!options_.drop_when_full) return;
  if (dropping_) sink_.Flush();
  dropping_ = sink_.backlog() > (dropping_ ? kResumeBacklog : kDropBacklog);
  if (!dropping_) WriteLosses();
}

void TraceOutput::Drop(const Job& job, const FlowFilter::Output& chunk) {
  Loss loss{.words = chunk.words.size()};
  EntryList kept;
  decoder_.Decode(chunk.entries.bytes(), chunk.words.size()).IgnoreError();
  for (const Entry& entry : decoder_.entries()) {
    const RecordType* type = entry.record.type;
    if (type == nullptr) {
      ++loss.words;
    } else if ((type->kind == RecordKind::kEvent && !IsSiteCounts(RecordId{type->id})) ||
               RecordId{type->id} == RecordId::kClock) {
      ++loss.records;
    } else {
      kept.AddRecord(0, *type, entry.record.values);  // needed later, or a sum of much before
    }
  }
  if (!kept.empty()) writer_.WriteChunk(job.thread, job.time, {}, kept);
  if (loss.words == 0 && loss.records == 0) return;
  for (Loss* tally : {&losses_[job.thread], &total_loss_}) {
    tally->words += loss.words;
    tally->records += loss.records;
  }
}

void TraceOutput::WriteLosses() {
  for (const auto& [thread, loss] : losses_) {
    EntryList notes;
    const auto note = [&](const char* what, uint64_t count) {
      if (count > 0) intake_.encoder().Add(notes, 0, RecordId::kLost, {"dropped", what, count});
    };
    note("flow words", loss.words);
    note("records", loss.records);
    writer_.WriteChunk(thread, intake_.Now(), {}, notes);
    if (loss.words > 0) writer_.WriteCheckpoint(filter_->CheckpointOf(thread));
  }
  losses_.clear();
}

}  // namespace startrail
