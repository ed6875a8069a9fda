#include "tools/analyzer/seek/indexed_run.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <variant>

#include "proto/container/messages.h"
#include "proto/records/entry_codec.h"
#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/model/program_codec.h"
#include "tools/analyzer/model/run_part.h"
#include "tools/analyzer/seek/index_file.h"

namespace startrail {
namespace {

constexpr size_t kKeptSections = 2;

}  // namespace

class IndexedRun::Loader : public FlowVisitor {
 public:
  using enum SectionEvent::Kind;

  Loader(IndexedRun& run, int section, SectionEvents& out)
      : run_(run),
        section_(section),
        out_(out),
        tables_(*out.tables),
        chunk_(run.first_chunks_[section]) {
    counters_.GrowTo(tables_.size());
  }

  void Restore(const Checkpoint& checkpoint) {
    if (Thread* const thread = Find(checkpoint.thread)) thread->decoder.Restore(Valid(checkpoint));
  }

  void Take(const TraceItem& item) {
    if (const auto* chunk = std::get_if<Chunk>(&item)) {
      if (Find(chunk->thread) != nullptr) Replay(*chunk);
      ++chunk_;
    } else if (const auto* checkpoint = std::get_if<Checkpoint>(&item)) {
      if (Find(checkpoint->thread) != nullptr) Restart(checkpoint->thread, Valid(*checkpoint));
    } else {
      for (const auto& [id, thread] : threads_) Restart(id, {});
    }
  }

  void Inherit(const Frame& frame) { Add({frame.last, kInherit, 0, CallersPosition()}); }
  void Enter(const Path& path) {
    uint32_t*& calls = counters_[path.first_token];
    if (calls == nullptr) calls = &calls_by_name_[run_.NameOf(path.method)];
    ++thread_->work.calls;
    Add({path.entry_token(), kEnter, ++*calls, CallersPosition()});
  }
  void Run(Token token, uint32_t skip) {
    thread_->work.bytecodes += tables_[token].instructions - skip;
    Add({token, kRun, skip});
  }
  void Operand(Token token, ClassId first, uint32_t second) {
    Add({token, kOperand, static_cast<uint32_t>(first), second});
  }
  void Throw(Token token, bool caught) { Add({token, kThrow, caught ? 1U : 0U}); }
  void Exit(const Frame& frame, bool by_exception) {
    size_t& least = out_.turns.back().least_depth;
    least = std::min(least, stack().size() - 1);
    Add({frame.last, kExit, by_exception ? 1U : 0U});
  }

 private:
  struct Thread {
    FlowDecoder decoder;
    ThreadWork work;
    uint32_t turn = Turn::kNone;  // its latest
  };

  // Null unless it is chosen, and runs in this section.
  Thread* Find(ThreadId id) {
    if (const auto known = threads_.find(id); known != threads_.end()) return &known->second;
    const std::span<const Visit> visits = run_.VisitsOf(id);
    const auto visit = std::ranges::lower_bound(visits, section_, {}, &Visit::section);
    if (visit == visits.end() || visit->section != section_) return nullptr;
    return &threads_.emplace(id, Thread{FlowDecoder(tables_), visit->before}).first->second;
  }
  FlowDecoder::State Valid(const Checkpoint& checkpoint) const {
    return checkpoint.state.IsIn(tables_) ? checkpoint.state : FlowDecoder::State();
  }
  const std::vector<Frame>& stack() const { return thread_->decoder.stack(); }
  Token Position() const { return stack().empty() ? 0 : stack().back().last; }
  Token CallersPosition() const { return stack().size() < 2 ? 0 : stack().end()[-2].last; }
  void Add(SectionEvent event) { out_.events.push_back(event); }

  Turn& StartTurn(ThreadId id) {
    thread_ = Find(id);
    const uint32_t previous = std::exchange(thread_->turn, out_.turns.size());
    if (previous != Turn::kNone) out_.turns[previous].next = thread_->turn;
    return out_.turns.emplace_back(Turn{.thread = id,
                                        .begin = static_cast<uint32_t>(out_.events.size()),
                                        .previous = previous,
                                        .chunk = chunk_,
                                        .least_depth = stack().size(),
                                        .state = thread_->decoder.state(),
                                        .before = thread_->work});
  }

  void Restart(ThreadId id, FlowDecoder::State state) {
    Turn& turn = StartTurn(id);
    turn.restarts = true;
    turn.least_depth = ConfirmedFrames(stack(), state.stack);
    thread_->decoder.Restore(std::move(state));
    turn.state = thread_->decoder.state();
    Add({Position(), kTurnEnd});
  }

  void Replay(const Chunk& chunk) {
    StartTurn(chunk.thread).first_time = FirstTimeOf(chunk);
    chunk.Walk([&](std::span<const uint32_t> words) { thread_->decoder.Feed(words, *this); },
               [&](const Record& record) { Keep(record); });
    Add({Position(), kTurnEnd});
  }

  void Keep(const Record& record) {
    if (record.type->kind == RecordKind::kEntity || record.type->kind == RecordKind::kTable) return;
    Add({Position(), kRecord, static_cast<uint32_t>(out_.records.size())});
    out_.records.emplace_back(record.type, out_.values.size());
    for (Value value : record.values) {
      if (!value.bytes.empty()) value.bytes = out_.bytes.emplace_back(value.bytes);
      out_.values.push_back(value);
    }
  }

  IndexedRun& run_;
  const int section_;
  SectionEvents& out_;
  const FlowTables& tables_;
  uint64_t chunk_;
  std::map<ThreadId, Thread> threads_;
  Thread* thread_ = nullptr;
  std::unordered_map<std::string, uint32_t> calls_by_name_;
  SparseArray<uint32_t*> counters_;  // into those, by a method's first token
};

IndexedRun::IndexedRun(const TraceReader& trace, IndexWithArchive index,
                       std::vector<std::string> threads)
    : trace_(trace),
      index_(std::move(index.index)),
      thread_globs_(std::move(threads)),
      program_(std::make_shared<ClassArchive>(std::move(index.archive_file),
                                              std::exchange(*index_.mutable_archive(), {}))),
      tables_(index_.eras_size() + 1) {
  DecodeNames(std::exchange(*index_.mutable_names(), {}), program_);
  DecodeFiles(std::exchange(*index_.mutable_files(), {}), program_);
  EntryDecoder decoder(schema());
  for (const std::string& entries : index_.threads()) {
    if (!decoder.Decode(entries, 0).ok()) continue;
    for (const Entry& entry : decoder.entries()) program_.Apply(entry.record).IgnoreError();
  }
  uint64_t chunks = 0;
  for (int section = 0; section < index_.sections_size(); ++section) {
    first_chunks_.push_back(std::exchange(chunks, chunks + index_.sections(section).chunks()));
    for (const Section::Activity& activity : index_.sections(section).activities()) {
      const ThreadId id{activity.thread()};
      if (!visits_.contains(id) && !MatchesThread(thread_globs_, id, program_.Thread(id))) continue;
      const ThreadWork before = WorkOf(id);
      visits_[id].push_back({section, &activity, before});
    }
  }
}

absl::StatusOr<std::unique_ptr<IndexedRun>> IndexedRun::Open(TraceReader& trace,
                                                             std::vector<std::string> threads) {
  absl::StatusOr<IndexWithArchive> index = LoadOrBuildIndex(trace);
  if (!index.ok()) return index.status();
  return std::make_unique<IndexedRun>(trace, *std::move(index), std::move(threads));
}

absl::Status IndexedRun::status() const {
  return status_.ok() ? program_.archive()->status() : status_;
}

std::span<const IndexedRun::Visit> IndexedRun::VisitsOf(ThreadId thread) const {
  const auto found = visits_.find(thread);
  return found == visits_.end() ? std::span<const Visit>() : found->second;
}

ThreadWork IndexedRun::WorkOf(ThreadId thread) const {
  const std::span<const Visit> visits = VisitsOf(thread);
  if (visits.empty()) return {};
  const Section::Activity& last = *visits.back().activity;
  return visits.back().before + ThreadWork{last.bytecodes(), last.calls()};
}

int IndexedRun::SectionOfChunk(uint64_t chunk) const {
  return static_cast<int>(std::ranges::upper_bound(first_chunks_, chunk) - first_chunks_.begin()) -
         1;
}

bool IndexedRun::MayRun(const Visit& visit, const MethodTest& test) const {
  if (visit.activity->inherits()) return true;
  const Section& section = index_.sections(visit.section);
  for (const Section::Counts& calls : section.calls()) {
    if (calls.thread() != 0 && calls.thread() != visit.activity->thread()) continue;
    if (call_counts_.Any(calls, test)) return true;
  }
  for (const std::string& stored : section.checkpoints()) {
    const Checkpoint start = DecodeCheckpoint(stored).value_or(Checkpoint());
    if (start.thread != ThreadId{visit.activity->thread()}) continue;
    const std::vector<Frame>& stack = start.state.stack;
    for (size_t i = std::max<size_t>(visit.activity->least_depth(), 1) - 1; i < stack.size(); ++i) {
      if (test(stack[i].method)) return true;
    }
  }
  return false;
}

std::shared_ptr<const SectionEvents> IndexedRun::Events(int section) {
  const auto kept = std::ranges::find(kept_, section, [](auto& entry) { return entry.first; });
  if (kept != kept_.end()) {
    std::rotate(kept_.begin(), kept, kept + 1);
    return kept_.front().second;
  }
  auto events = std::make_shared<SectionEvents>();
  events->era = EraOf(index_, section);
  events->tables = TablesOf(events->era);
  if (kept_.size() == kKeptSections) {
    // Fresh memory would take as long to get as the section does to decode.
    if (kept_.back().second.use_count() == 1) events->events.swap(kept_.back().second->events);
    events->events.clear();
    kept_.pop_back();
  }
  constexpr size_t kUsualEvents = size_t{8} << 20;
  events->events.reserve(kUsualEvents);
  Loader loader(*this, section, *events);
  status_.Update(ReadSections(
      trace_, index_, section, section + 1, [&](const Checkpoint& start) { loader.Restore(start); },
      [&](const TraceItem& item) {
        loader.Take(item);
        return true;
      }));
  ++replayed_sections_;
  return kept_.emplace_front(section, std::move(events)).second;
}

std::shared_ptr<FlowTables> IndexedRun::TablesOf(int era) {
  std::shared_ptr<FlowTables> tables = tables_[era].lock();
  if (tables != nullptr) return tables;
  tables_[era] = tables = std::make_shared<FlowTables>();
  *tables =
      era == index_.eras_size()
          ? DecodeTables(index_.tables())
          : program_.archive()->ReadTables({index_.eras(era).offset(), index_.eras(era).size()});
  return tables;
}

uint64_t IndexedRun::CallsIn(int section, std::span<const MethodId> methods) {
  const Section& stored = index_.sections(section);
  uint64_t sum = 0;
  for (const Section::Counts& calls : stored.calls()) {
    if (calls.thread() != 0 && !visits_.contains(ThreadId{calls.thread()})) continue;
    const uint64_t own = call_counts_.Sum(calls, methods);
    // Those of many threads together do not tell the chosen ones from the others.
    if (own != 0 && calls.thread() == 0 && !thread_globs_.empty()) {
      const std::shared_ptr<const SectionEvents> held = Events(section);
      return std::ranges::count_if(held->events, [&](const SectionEvent& event) {
        return event.kind == SectionEvent::kEnter &&
               std::ranges::binary_search(methods, (*held->tables)[event.token].method);
      });
    }
    sum += own;
  }
  return sum;
}

uint64_t IndexedRun::CallsBefore(int section, MethodId method) {
  Name& name = names_.Get(NameOf(method),
                          [&](const std::string& /*name*/) { return Name{NamesakesOf(method)}; });
  std::vector<uint64_t>& sums = name.calls_before;
  while (std::ssize(sums) <= section)
    sums.push_back(sums.back() + CallsIn(static_cast<int>(sums.size()) - 1, name.methods));
  return sums[section];
}

std::string IndexedRun::NameOf(MethodId method) const {
  return program_.ClassOf(method).name + "." + program_.Method(method).name;
}

std::vector<MethodId> IndexedRun::NamesakesOf(MethodId method) {
  if (methods_by_class_.empty()) {
    for (const auto& [id, info] : program_.methods())
      methods_by_class_[program_.Class(info.class_id).name].push_back(id);
  }
  const std::string owner = program_.ClassOf(method).name;
  const std::string name = program_.Method(method).name;
  std::vector<MethodId> methods = {method};
  if (const auto same = methods_by_class_.find(owner); same != methods_by_class_.end()) {
    std::ranges::copy_if(same->second, std::back_inserter(methods),
                         [&](MethodId id) { return program_.Method(id).name == name; });
  }
  program_.archive()->ForEachWith(owner, [&](const Program& block) {
    for (const auto& [id, info] : block.methods()) {
      if (info.name == name && block.Class(info.class_id).name == owner) methods.push_back(id);
    }
  });
  std::ranges::sort(methods);
  return methods;
}

}  // namespace startrail
