// A trace with its index. It answers from the index where it can, and else replays one section.
// One thread at a time may use it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/bounded_cache.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/seek/call_counts.h"
#include "tools/analyzer/seek/index_builder.h"
#include "tools/analyzer/seek/section_events.h"

namespace startrail {

// Remembers the answers of a test on methods.
class MethodTest {
 public:
  explicit MethodTest(std::function<bool(MethodId)> test) : test_(std::move(test)) {}

  bool operator()(MethodId method) const {
    if (method == last_) return last_answer_;
    last_ = method;
    return last_answer_ = answers_.Get(method, test_);
  }

 private:
  std::function<bool(MethodId)> test_;
  mutable BoundedCache<MethodId, bool> answers_;
  mutable MethodId last_ = MethodId::kNone;
  mutable bool last_answer_ = false;
};

class IndexedRun {
 public:
  // A section in which one thread runs.
  struct Visit {
    int section = 0;
    const Section::Activity* activity = nullptr;
    ThreadWork before;
  };

  // It sees only the threads that match one of `threads`, if there are any. The trace must outlive
  // it.
  IndexedRun(const TraceReader& trace, IndexWithArchive index, std::vector<std::string> threads);
  IndexedRun(const IndexedRun&) = delete;
  IndexedRun& operator=(const IndexedRun&) = delete;
  // The reader must be at its start.
  static absl::StatusOr<std::unique_ptr<IndexedRun>> Open(TraceReader& trace,
                                                          std::vector<std::string> threads);

  const TraceReader& trace() const { return trace_; }
  const Schema& schema() const { return trace_.header().schema; }
  const SeekIndex& index() const { return index_; }
  // It recalls every class. Its tables are those of the section that ProgramFor was last given.
  const Program& program() const { return program_; }
  const Program& ProgramFor(const SectionEvents& events) {
    program_.UseTables(events.tables);
    return program_;
  }
  const std::vector<std::string>& thread_globs() const { return thread_globs_; }
  // Fails once a section could not be read again. Answers are then worthless.
  absl::Status status() const;

  const std::map<ThreadId, std::vector<Visit>>& threads() const { return visits_; }
  std::span<const Visit> VisitsOf(ThreadId thread) const;
  ThreadWork WorkOf(ThreadId thread) const;
  int SectionOfChunk(uint64_t chunk) const;
  // False if no such method runs in the section, on that thread.
  bool MayRun(const Visit& visit, const MethodTest& test) const;

  std::shared_ptr<const SectionEvents> Events(int section);
  uint64_t replayed_sections() const { return replayed_sections_; }

  // The methods must be sorted.
  uint64_t CallsIn(int section, std::span<const MethodId> methods);
  // Those of all methods with its class's name and its own, in earlier sections.
  uint64_t CallsBefore(int section, MethodId method);
  // a.b.C.name
  std::string NameOf(MethodId method) const;

 private:
  static constexpr size_t kKeptNames = 20'000;

  class Loader;
  struct Name {
    std::vector<MethodId> methods;
    std::vector<uint64_t> calls_before = {0};  // by section, as far as anybody has asked
  };

  std::shared_ptr<FlowTables> TablesOf(int era);
  // Sorted.
  std::vector<MethodId> NamesakesOf(MethodId method);

  const TraceReader& trace_;
  SeekIndex index_;
  const std::vector<std::string> thread_globs_;
  Program program_;
  mutable CallCounts call_counts_{*program_.archive()};
  absl::Status status_;
  std::map<ThreadId, std::vector<Visit>> visits_;
  std::vector<uint64_t> first_chunks_;                                        // by section
  std::vector<std::weak_ptr<FlowTables>> tables_;                             // by era
  absl::flat_hash_map<std::string, std::vector<MethodId>> methods_by_class_;  // not forgotten
  BoundedCache<std::string, Name> names_{kKeptNames};
  std::deque<std::pair<int, std::shared_ptr<SectionEvents>>> kept_;  // the latest used first
  uint64_t replayed_sections_ = 0;
};

}  // namespace startrail
