#include "agent/output/recorder.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <filesystem>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

#include "agent/buffers/intake.h"
#include "agent/output/graph_packers.h"
#include "agent/output/trace_output.h"
#include "agent/sinks/destination.h"
#include "agent/sinks/message.h"
#include "base/quiet_thread.h"
#include "proto/container/part_names.h"

namespace startrail {
namespace {

// How long an event may stay in memory: the delay of live analysis, and what kill -9 can cost.
constexpr uint64_t kFlushNanos = 100'000'000;
// A reader of the object graph holds all that comes between two collections of the logs.
constexpr uint64_t kGraphCollectionNanos = 10'000'000;
// The same for counts, which are far larger than what they gain in that time. With the next flush
// this makes less than a second.
constexpr uint64_t kCountingNanos = 750'000'000;
// With the spec, well within the size that readers allow a header.
constexpr size_t kMaxCommandLineBytes = size_t{4} << 20;

TraceHeader MakeHeader(const Schema& schema, const RunDescription& run) {
  TraceHeader header;
  header.producer = "Startrail " STARTRAIL_VERSION;
  header.jvm = run.jvm;
  size_t bytes = 0;
  for (const std::string& argument : run.command_line) {
    bytes += argument.size() + sizeof(uint64_t);
    header.command_line.push_back(bytes <= kMaxCommandLineBytes ? argument : "...");
    if (bytes > kMaxCommandLineBytes) break;
  }
  header.engine = run.engine;
  header.expanded_spec = run.expanded_spec;
  header.schema = schema;
  header.process_id = getpid();
  header.start_unix_nanos =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  return header;
}

}  // namespace

struct Recorder::State {
  State(OutputOptions output_options, TraceHeader trace_header, Window spec_window,
        Destination destination)
      : name(destination.name),
        split_path(destination.split_path),
        options(std::move(output_options)),
        header(std::move(trace_header)),
        window(std::move(spec_window)),
        intake(header.schema, /*counts=*/window.IsWholeRun()),
        sink(std::move(destination), options, intake.meter()) {}

  const std::string name;
  const std::string split_path;
  const OutputOptions options;
  const TraceHeader header;
  const Window window;
  Intake intake;
  Sink sink;
  std::atomic<bool> watches_calls = true;
  std::atomic<bool> window_has_closed = false;
  std::mutex logs_mutex;
  std::unordered_map<ThreadLog*, std::unique_ptr<ThreadLog>> logs;
  bool has_shared_counts = false;
  std::mutex finish_mutex;
  std::thread writer;
};

absl::StatusOr<std::unique_ptr<Recorder>> Recorder::Open(const OutputOptions& options,
                                                         const Schema& schema,
                                                         const RunDescription& run,
                                                         const Window& window) {
  absl::StatusOr<Destination> destination = OpenDestination(options);
  if (!destination.ok()) return destination.status();
  std::unique_ptr<Recorder> recorder(new Recorder(
      std::make_unique<State>(options, MakeHeader(schema, run), window, *std::move(destination))));
  absl::StatusOr<std::thread> writer =
      StartWithoutSignals("the writer thread", [self = recorder.get()] { self->RunWriter(); });
  if (!writer.ok()) return writer.status();
  recorder->state_->writer = *std::move(writer);
  return recorder;
}

Recorder::Recorder(std::unique_ptr<State> state) : state_(std::move(state)) {}

Recorder::~Recorder() { Finish(); }

uint64_t Recorder::Now() const { return state_->intake.Now(); }

void Recorder::Emit(RecordId id, std::initializer_list<Value> values) {
  if (state_->intake.Admit(id, values)) state_->intake.EmitGlobal(id, values);
}

void Recorder::EmitEach(RecordId id, std::span<const uint64_t> values) {
  Intake& intake = state_->intake;
  if (values.empty() || !intake.Admit(id, {}, values.size())) return;
  intake.queue().WaitForRoom(intake.queue().PushGlobal(
      Now(), [&](EntryList& list) { list.AddRecords(*intake.encoder().Find(id), values); }));
}

void Recorder::Retire(Retired retired) {
  if (active()) state_->intake.retirements().Add(Now(), std::move(retired));
}

Token Recorder::TakeTokens(uint32_t count) { return state_->intake.tokens().Take(count); }

uint32_t Recorder::TakeGraphSites(uint32_t count) {
  RangePool& sites = state_->intake.graph_sites();
  if (const uint32_t first = sites.Take(count)) return first;
  // Unlike a token, a site is read right even without its rest.
  sites.EndRest();
  return sites.Take(count);
}

Rings& Recorder::rings() { return state_->intake.rings(); }

CounterTables& Recorder::counters() { return state_->intake.counters(); }

GraphCounters& Recorder::graph_counters() { return state_->intake.graph_counters(); }

ThreadLog* Recorder::OpenLog(ThreadId thread) {
  std::unique_ptr<ThreadLog> owner(new ThreadLog(state_->intake, thread));
  ThreadLog* log = owner.get();
  const std::lock_guard lock(state_->logs_mutex);
  state_->logs.emplace(log, std::move(owner));
  return log;
}

void Recorder::CloseLog(ThreadLog* log) {
  const uint64_t place = log->Close();
  {
    const std::lock_guard lock(state_->logs_mutex);
    state_->logs.erase(log);
  }
  state_->intake.queue().WaitForRoom(place);
}

void Recorder::CollectLogs() { state_->intake.queue().WaitForRoom(QueueLogs()); }

void Recorder::CollectLog(ThreadLog* log) {
  const std::lock_guard lock(state_->logs_mutex);
  if (state_->logs.contains(log)) log->Collect();
}

std::optional<ThreadLog::QueuedWord> Recorder::HoldLastWord(ThreadId thread) {
  const std::lock_guard lock(state_->logs_mutex);
  std::optional<ThreadLog::QueuedWord> queued;
  for (const auto& [log, owner] : state_->logs) {
    if (const auto word = log->Hold(thread)) queued = word;
  }
  return queued;
}

bool Recorder::Flush() {
  QueueLogs();
  auto flushed = std::make_unique<std::promise<void>>();
  const std::future<void> done = flushed->get_future();
  state_->intake.queue().Push({.kind = Job::Kind::kFlush, .flushed = std::move(flushed)});
  done.wait();
  return active();
}

void Recorder::SignalWindow(EdgeSet edges, ThreadLog* own) {
  QueueLogs(own);
  JobQueue& queue = state_->intake.queue();
  queue.WaitForRoom(queue.Push({.kind = Job::Kind::kEdge, .time = Now(), .edges = edges}));
}

void Recorder::SynchronizeWatchedCall(ThreadLog* log) {
  if (state_->watches_calls) state_->intake.queue().WaitForRoom(QueueLogs(log));
}

void Recorder::PauseFlow() { state_->intake.queue().Push({.kind = Job::Kind::kPause}); }

void Recorder::ResumeFlow(std::vector<Checkpoint> stacks, WatchedCalls calls) {
  QueueLogs();
  state_->intake.queue().Push(
      {.kind = Job::Kind::kResume, .stacks = std::move(stacks), .calls = calls});
}

bool Recorder::window_has_closed() const { return state_->window_has_closed; }

bool Recorder::active() const { return !state_->intake.queue().closed(); }

void Recorder::Finish() {
  const std::lock_guard lock(state_->finish_mutex);
  if (!state_->writer.joinable()) return;
  QueueCounters();
  {
    const std::lock_guard logs_lock(state_->logs_mutex);
    for (const auto& [log, owner] : state_->logs) log->StopHolding();
  }
  QueueLogs();
  state_->intake.queue().Push({.kind = Job::Kind::kFinish});
  state_->writer.join();
  // A JVM can be attached to again and again, and its recorders are never destroyed.
  state_->sink.Close();
  state_->intake.packer().Clear();
}

absl::Status Recorder::status() const { return state_->sink.status(); }

const std::string& Recorder::name() const { return state_->name; }

std::vector<std::string> Recorder::Files() const {
  std::vector<std::string> files;
  if (!state_->split_path.empty()) {
    for (const auto& [number, path] : ListParts(state_->split_path)) files.push_back(path);
  } else if (std::error_code ignored; std::filesystem::is_regular_file(name(), ignored)) {
    files.push_back(name());
  }
  return files;
}

uint64_t Recorder::QueueLogs(ThreadLog* last) {
  const std::lock_guard lock(state_->logs_mutex);
  Intake& intake = state_->intake;
  const uint64_t graph_time = intake.graph_counters().clock;
  uint64_t place = 0;
  for (const auto& [log, owner] : state_->logs) {
    if (log != last) place = std::max(place, log->Collect());
  }
  if (last != nullptr) place = std::max(place, last->Collect());
  if (graph_time == 0 || intake.graph_counters().ended) return place;
  return intake.queue().PushGlobal(Now(), [&](EntryList& list) {
    intake.encoder().Add(list, 0, RecordId::kGraphCollected, {graph_time});
  });
}

void Recorder::QueueCounters() {
  Intake& intake = state_->intake;
  uint64_t* const shared = intake.counters().origin();
  if (shared == nullptr) return;
  const std::lock_guard lock(state_->logs_mutex);
  for (const auto& [log, owner] : state_->logs) log->CollectCounters();
  if (intake.QueueCounters(ThreadId::kNone, shared) == 0) return;
  if (std::exchange(state_->has_shared_counts, true)) return;
  intake.queue().PushGlobal(Now(), [&](EntryList& list) {
    intake.encoder().Add(list, 0, RecordId::kLost,
                         {"shared-counters", "some threads had no counters of their own", 0});
  });
}

void Recorder::RunWriter() {
  pthread_setname_np(pthread_self(), "startrail-write");
  try {
    WriteJobs();
  } catch (const std::exception& error) {
    state_->sink.Fail(absl::InternalError(std::string("the writer failed: ") + error.what()));
  }
  state_->intake.queue().Close();
  state_->sink.HangUp();
  if (const absl::Status& status = state_->sink.status(); !status.ok()) {
    PrintMessage(std::string(status.message()) + "; tracing has stopped, and the program runs on");
  }
}

void Recorder::WriteJobs() {
  JobQueue& queue = state_->intake.queue();
  TraceOutput output(state_->options, state_->header, state_->window, state_->intake, state_->sink);
  GraphPackers graph_packers;
  uint64_t next_tick = 0;
  uint64_t next_collection = 0;
  uint64_t next_counting = kCountingNanos;
  while (state_->sink.status().ok()) {
    const uint64_t now = Now();
    if (now >= next_collection && state_->intake.graph_counters().clock != 0) {
      next_collection = now + kGraphCollectionNanos;
      QueueLogs();
    }
    if (now >= next_tick) {
      const bool counts = now >= next_counting;
      if (counts) {
        next_counting = now + kCountingNanos;
        QueueCounters();
      }
      QueueLogs();
      queue.Push({.kind = counts ? Job::Kind::kCountingTick : Job::Kind::kTick, .time = now});
      next_tick = UINT64_MAX;  // until this one has come through
    }
    std::optional<Job> job =
        queue.Pop(std::chrono::nanoseconds(std::min(next_tick - now, kFlushNanos)));
    if (!job) continue;
    if (job->kind == Job::Kind::kFinish) return output.Finish();
    if (job->kind == Job::Kind::kTick || job->kind == Job::Kind::kCountingTick) {
      output.Tick(job->time, job->kind == Job::Kind::kCountingTick);
      next_tick = std::min(Now() + kFlushNanos, output.NextWindowTime().value_or(UINT64_MAX));
      state_->watches_calls = output.WatchesCalls();
      state_->window_has_closed = output.WindowHasClosed();
    } else if (job->kind == Job::Kind::kFlush) {
      output.Flush();
      job->flushed->set_value();
    } else if (job->kind == Job::Kind::kGraph) {
      output.Write(graph_packers.Pack(*job, state_->intake.encoder()));
    } else {
      output.Write(*job);
    }
    queue.Complete(*job);
  }
}

}  // namespace startrail
