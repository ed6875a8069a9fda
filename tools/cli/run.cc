// startrail run
#include <unistd.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/container/command_line.h"
#include "tools/cli/agent_arguments.h"
#include "tools/cli/child_process.h"
#include "tools/cli/kept_traces.h"
#include "tools/cli/main_watch.h"
#include "tools/cli/metrics_arguments.h"
#include "tools/cli/run_overview.h"
#include "tools/cli/traced_command.h"
#include "tools/command/command.h"
#include "tools/command/trace_argument.h"
#include "tools/gate/gate.h"
#include "tools/gate/verdict_formats.h"

namespace startrail {
namespace {

// What came of one JVM's trace.
struct JvmResult {
  int code = kExitOk;
  std::string main = {};
  std::string output = {};
  std::vector<std::string> warnings = {};
  bool selected_nothing = false;
  bool never_ran_main = false;
  std::optional<uint64_t> own_bytecodes = {};  // if the output is an overview
  MeasuredRun calls = {};                      // for the gate
};

class RunCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("--spec", command_.spec, "A preset or a spec file; the default is metrics");
    arguments.Add("-o,--output", command_.output, "Write the trace here, and print no metrics");
    scope_.Declare(arguments);
    arguments.Add("--option", command_.agent_options,
                  "Another agent option, such as engine=step; may be repeated");
    arguments.Add("--gate", baseline_, "Hold each test's cost to this baseline, as gate does");
    gate_.Declare(arguments);
    metrics_.Declare(arguments, kVerdictFormats);
    arguments.AddRest(command_.words, "java and its arguments, or a script that starts java");
  }

  int Run() override {
    if (command_.words.empty())
      return FailUsage("give the command after --, as in: run -- java Main");
    if (command_.output == "-")
      return FailUsage("stdout is the program's; give -o a FIFO or fd:N instead");
    if (const int code = gates() ? PrepareGate() : PrepareMetrics(); code != kExitOk) return code;
    for (std::string& option : scope_.AgentOptions())
      command_.agent_options.push_back(std::move(option));

    std::vector<std::future<JvmResult>> pending;  // in the order that the JVMs started
    const absl::StatusOr<TracedCommand::Ending> ending = command_.Run([&](int connection) {
      // A script's JVMs may run at once, and wait for each other.
      pending.push_back(
          std::async(std::launch::async, [this, connection] { return Analyze(connection); }));
    });
    if (!ending.ok()) return Fail(ending.status());
    std::vector<JvmResult> results;
    results.reserve(pending.size());
    for (std::future<JvmResult>& result : pending) results.push_back(result.get());
    const int own_code = Conclude(results, *ending);
    const int program_code = ExitLike(ending->wait_status);
    return program_code != 0 ? program_code : own_code;
  }

  bool gates() const { return !baseline_.empty(); }

  int PrepareMetrics() {
    if (gate_.has_options()) return FailUsage("the options about tests go with --gate BASELINE");
    shows_overview_ = !metrics_.given() && isatty(STDOUT_FILENO) != 0;
    const absl::Status status = metrics_.Resolve();
    return status.ok() ? kExitOk : FailUsage(status);
  }

  int PrepareGate() {
    if (metrics_.given(/*but_for_format=*/true) ||
        std::ranges::count(kVerdictFormats, metrics_.format()) == 0) {
      return FailUsage("--gate prints no metrics; add -o to keep the traces for those");
    }
    const CallChoice choice = gate_.choice();
    std::vector<std::string>& options = command_.agent_options;
    if (std::ranges::none_of(options, [](const std::string& option) {
          return absl::StrContains(absl::AsciiStrToLower(option), "repeatable");
        })) {
      options.emplace_back("repeatable=yes");
    }
    options.emplace_back(choice.methods.empty() && choice.annotations.empty() ? "gate=tests"
                                                                              : "gate=calls");
    command_.traces_children = true;
    meter_ = {choice, metrics_.spaces().rule(), metrics_.part(), /*with_shares=*/true};
    return gate_.Open(baseline_, metrics_.format(), {command_.output});
  }

  JvmResult Analyze(int connection) const {
    HeldWarnings held;
    JvmResult result;
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader =
        TraceReader::OpenDescriptor(connection, "the JVM's trace");
    if (!reader.ok()) {
      result.code = FailToOpen(reader.status());
      result.calls.name = "a JVM";
      result.calls.code = result.code;
      result.calls.warnings = held.messages;
    } else if (result.main = MainOf((*reader)->header().command_line); gates()) {
      result.calls = meter_.Measure(**reader, result.main);
    } else {
      Describe(**reader, result);
    }
    result.warnings = std::move(held.messages);
    return result;
  }

  void Describe(TraceReader& reader, JvmResult& result) const {
    MainWatch main;
    if (shows_overview_ && RunOverview::Suits(reader.header().schema)) {
      RunOverview overview(metrics_.spaces().rule());
      result.code = ReplayAndWarn(reader, {&overview, &main}, {.part = metrics_.part()},
                                  metrics_.spaces().filter(), &result.selected_nothing);
      result.output = overview.text();
      result.own_bytecodes = overview.own_bytecodes();
    } else {
      std::ostringstream output;
      result.code = metrics_.Report(reader, output, &result.selected_nothing, &main);
      result.output = output.str();
    }
    result.never_ran_main = main.never_ran();
  }

  int Conclude(std::vector<JvmResult>& results, const TracedCommand::Ending& ending) {
    const bool failed = ending.wait_status != 0;
    if (gates()) return Judge(results, ending.kept_traces, failed);
    if (!command_.output.empty()) return ReportKeptTraces(ending.kept_traces, command_.output);
    // The JVM has said why, and nothing should push that off the screen.
    const bool never_started = results.empty()
                                   ? command_.is_java()
                                   : std::ranges::all_of(results, &JvmResult::never_ran_main);
    if (failed && never_started) return kExitFailed;
    if (results.empty()) return Fail(absl::NotFoundError("no JVM sent a trace"));
    return Print(results);
  }

  int Judge(std::vector<JvmResult>& results, const std::vector<std::string>& traces, bool failed) {
    std::vector<MeasuredRun> runs;
    if (!command_.output.empty()) runs = meter_.Measure(traces, /*only=*/false);
    for (JvmResult& result : results) runs.push_back(std::move(result.calls));
    const bool has_calls =
        std::ranges::any_of(runs, [](auto& run) { return run.table.has_chosen_method; });
    if (!has_calls && failed) return kExitFailed;  // the build's own error stays last
    const bool lacks_tests = !has_calls && meter_.choice.tests;
    for (MeasuredRun& run : runs) {
      // Maven's window has never opened, which is no news.
      if (lacks_tests && run.is_read) run.warnings.clear();
    }
    if (runs.empty()) Warn("no JVM sent a trace");
    // A test may well kill a JVM that it has started.
    DropBystanders(runs, /*unless_damaged=*/false);
    const int code = gate_.Judge(runs, failed);
    if (lacks_tests)
      Warn("a build tool runs no test that is up to date; try: gradle cleanTest test");
    return code;
  }

  static int Print(const std::vector<JvmResult>& results) {
    // Of several overviews, only that of the JVM that did most for the user fits the screen.
    const JvmResult& busiest = *std::ranges::max_element(results, {}, &JvmResult::own_bytecodes);
    int code = kExitOk;
    bool any_selected = false;
    for (const JvmResult& result : results) {
      for (const std::string& warning : result.warnings) Warn(warning);
      if (results.size() > 1 && !result.own_bytecodes) Warn("metrics of " + result.main);
      if (!result.own_bytecodes) std::cout << result.output << std::flush;
      // A build tool's own JVM need not run any code of the scope.
      if (result.selected_nothing && result.code == kExitFailed) continue;
      any_selected = true;
      if (code == kExitOk) code = result.code;
    }
    if (busiest.own_bytecodes) {
      if (results.size() > 1)
        Warn(absl::StrCat("this is the busiest of ", results.size(), " JVMs"));
      std::cout << busiest.output << std::flush;
    }
    return any_selected ? code : kExitFailed;
  }

  TracedCommand command_;
  ScopeArguments scope_;
  MetricsArguments metrics_;
  bool shows_overview_ = false;
  std::string baseline_;
  Gate gate_;
  CallMeter meter_;
};

const RegisterCommand<RunCommand> kRunCommand("run", "Trace a command, and show what it did");

}  // namespace
}  // namespace startrail
