#include "tools/gate/measured_runs.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tools/command/trace_argument.h"
#include "tools/each/call_counter.h"

namespace startrail {
namespace {

class CheckedCounter : public CallCounter {
 public:
  CheckedCounter(Options options, MeasuredRun& run) : CallCounter(std::move(options)), run_(run) {}

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    CallCounter::Finish(trace, profile, coverage);
    run_.table = std::move(table());
    run_.is_read = true;
    run_.lacks_events = coverage.lost.contains("dropped") || coverage.lost.contains("window");
  }

 private:
  MeasuredRun& run_;
};

}  // namespace

void CallArguments::Declare(Arguments& arguments) {
  arguments.Add("--method", choice_.methods,
                "Measure the calls of this method, as name, a.b.C.name or a.b.C.name(I)V; a glob, "
                "may be repeated");
  arguments.Add("--annotated", choice_.annotations,
                "Measure the methods with this annotation; a glob, may be repeated");
  arguments.Add("--tests", choice_.tests,
                "Measure the tests and benchmarks of JUnit, TestNG and JMH; the default");
  arguments.Add("--own-thread", choice_.own_thread,
                "Leave out the work that a call hands to other threads");
}

CallChoice CallArguments::choice() const {
  CallChoice choice = choice_;
  choice.tests |= choice.empty();
  return choice;
}

MeasuredRun CallMeter::Measure(TraceReader& reader, std::string name) const {
  HeldWarnings held;
  MeasuredRun run{std::move(name), reader.header().jvm};
  CheckedCounter counter({choice, spaces, with_shares}, run);
  const absl::Status status = CheckCallStacks(reader.header().schema);
  run.code = status.ok() ? ReplayAndWarn(reader, {&counter}, {.part = part}, {.rule = spaces})
                         : Fail(status);
  run.warnings = std::move(held.messages);
  return run;
}

std::vector<MeasuredRun> CallMeter::Measure(const std::vector<std::string>& traces,
                                            bool only) const {
  std::vector<MeasuredRun> runs;
  std::set<std::string> seen;
  for (const std::string& trace : traces) {
    const auto reader = TraceReader::Open(trace, InteractiveReadOptions(only));
    if (!reader.ok()) {
      HeldWarnings held;
      runs.push_back({.name = trace, .code = FailToOpen(reader.status())});
      runs.back().warnings = std::move(held.messages);
      continue;
    }
    // The shell's *.trail names each part of a split trace, and each part stands for the whole.
    const std::optional<TraceIdentity> identity = (*reader)->identity();
    if (identity && !only && !seen.insert(identity->path).second) continue;
    runs.push_back(Measure(**reader, trace));
    runs.back().lacks_events |= (*reader)->summary().partial && !only;
  }
  return runs;
}

void DropBystanders(std::vector<MeasuredRun>& runs, bool unless_damaged) {
  const auto takes_part = [](const MeasuredRun& run) { return run.table.has_chosen_method; };
  if (std::ranges::none_of(runs, takes_part)) return;
  std::erase_if(runs, [&](const MeasuredRun& run) {
    return !takes_part(run) && !(unless_damaged && (!run.is_read || run.code == kExitDamaged));
  });
}

int MergeAndWarn(const std::vector<MeasuredRun>& runs, const CallChoice& choice, CallTable& sum) {
  int code = kExitOk;
  bool is_first = true;
  for (const MeasuredRun& run : runs) {
    for (const std::string& warning : run.warnings)
      Warn(runs.size() == 1 || warning.starts_with(run.name) ? warning : run.name + ": " + warning);
    code = std::max(code, run.code);
    if (!run.is_read) continue;
    if (std::exchange(is_first, false)) {
      sum = run.table;
    } else {
      sum.Merge(run.table);
    }
  }
  if (is_first) return std::max(code, kExitFailed);
  for (const std::string& note : sum.Notes()) Warn(note);
  for (const auto& [pattern, sentence] : sum.unmatched) Warn(sentence);
  if (sum.rows.empty() && sum.unmatched.empty()) {
    Warn(sum.has_chosen_method || !choice.tests
             ? "no whole call of a chosen method is in the trace"
             : "no test or benchmark of JUnit, TestNG or JMH ran; --method chooses other calls");
  }
  return sum.rows.empty() || !sum.unmatched.empty() ? std::max(code, kExitFailed) : code;
}

}  // namespace startrail
