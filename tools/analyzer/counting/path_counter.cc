#include "tools/analyzer/counting/path_counter.h"

#include <algorithm>

namespace startrail {

inline PathCounter::PathCounters& PathCounter::AddRuns(Token token, uint64_t runs) {
  PathCounters& path = paths_[token];
  if (path.runs == 0) [[unlikely]] {
    Describe(token);
    used_.push_back(token);
  }
  path.runs += runs;
  return path;
}

inline void PathCounter::Step(const CountEvent& step) {
  PathCounters& path = AddRuns(step.id, 1);
  path.entries += step.value != 0 ? 1 : 0;
  path.depth_sum += step.value;
  path.deepest = std::max(path.deepest, step.value);
  const uint64_t of_library = path.instructions * path.library;
  instructions_[0] += path.instructions - of_library;
  instructions_[1] += of_library;
}

void PathCounter::Summarize(Steps steps, PathSummary& summary) {
  for (const CountEvent& step : steps) {
    const PathCounters& path = Describe(step.id);
    summary.instructions[path.library] += path.instructions;
  }
}

inline void PathCounter::Run(PathSummary& summary, uint32_t depth) {
  summary.depth_sum += depth;
  summary.deepest = std::max(summary.deepest, depth);
  instructions_[0] += summary.instructions[0];
  instructions_[1] += summary.instructions[1];
}

void PathCounter::Flush(Steps steps, PathSummary& summary) {
  for (const CountEvent& step : steps) {
    PathCounters& path = AddRuns(step.id, summary.runs);
    if (step.value == 0) continue;
    const int64_t level = int64_t{step.value} - CountEvent::kDefinitionDepth;
    path.entries += summary.runs;
    path.depth_sum += summary.depth_sum + summary.runs * level;
    path.deepest = std::max<uint32_t>(path.deepest, summary.deepest + level);
  }
  summary.depth_sum = summary.deepest = 0;
}

void PathCounter::Other(const CountEvent& event) {
  if (event.kind == CountEvent::kThread) {
    EndTurn();
    thread_ = event.value;
  } else if (event.kind == CountEvent::kPartialPath) {
    Count({event.id, event.value, 1}, /*enters=*/false);
  }
}

void PathCounter::Count(const EventBatch& batch) {
  paths_.GrowTo(batch.tokens);
  EventCounter::Count(batch.paths.events());
}

void PathCounter::Count(const PathCount& runs, bool enters) {
  const auto [token, skip, count] = runs;
  const PathCounters& path = Describe(token);
  instructions_[path.library] += count * (path.instructions - skip);
  if (skip != 0) {
    partial_runs_[{token, skip}] += count;
  } else {
    AddRuns(token, count).entries += enters ? count : 0;
  }
}

const PathCounter::PathCounters& PathCounter::Describe(Token token) {
  PathCounters& counters = paths_[token];
  if (counters.described != 0) return counters;
  const auto lock = program_.Lock();
  const Path& path = program_.tables()[token];
  counters.instructions = path.instructions;
  counters.library = rule_.Contains(Space::kLib, program_.ClassOf(path.method)) ? 1 : 0;
  counters.described = 1;
  return counters;
}

void PathCounter::EndTurn() {
  const auto [app, lib] = std::exchange(instructions_, {});
  if (app + lib == 0) return;
  threads_[thread_].app_instructions += app;
  threads_[thread_].lib_instructions += lib;
}

void PathCounter::Take(Profile& profile, std::map<uint32_t, ThreadProfile>& threads, Flaws& flaws) {
  FlushSegments();
  EndTurn();
  threads = std::exchange(threads_, {});
  std::ranges::sort(used_);
  for (const Token token : std::exchange(used_, {})) {
    PathCounters& path = paths_[token];
    MultiplyOut(token, 0, std::exchange(path.runs, 0), profile, flaws);
    if (path.entries == 0) continue;
    MethodProfile& method = profile.methods[program_.tables()[token].method];
    method.entries += std::exchange(path.entries, 0);
    method.depth_sum += std::exchange(path.depth_sum, 0);
    method.deepest = std::max<uint64_t>(method.deepest, std::exchange(path.deepest, 0));
  }
  for (const auto& [path, runs] : std::exchange(partial_runs_, {})) {
    MultiplyOut(path.first, path.second, runs, profile, flaws);
  }
}

void PathCounter::MultiplyOut(Token token, uint32_t skip, uint64_t runs, Profile& profile,
                              Flaws& flaws) const {
  const FlowTables& tables = program_.tables();
  const MethodId id = tables[token].method;
  if (tables[token].instructions == skip) return;
  MethodProfile& method = profile.methods[id];
  method.instructions += runs * (tables[token].instructions - skip);
  const MethodCode* code = program_.CodeOf(id);
  for (Token node = token; node != 0 && tables[node].instructions > skip;
       node = tables.Parent(node)) {
    const Path& path = tables[node];
    if (path.length == 0) continue;
    const int end = code == nullptr ? 0 : IndexAt(code->instructions, path.offset) + 1;
    if (end < path.length) {
      flaws.emplace("the bytecode of a path is not in the trace", program_.FullName(id));
      return;
    }
    method.counts.resize(code->instructions.size());
    for (int i = end - path.length; i < end; ++i) method.counts[i] += runs;
  }
}

}  // namespace startrail
