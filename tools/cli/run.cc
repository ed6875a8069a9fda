// startrail run
#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <sstream>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/sockets.h"
#include "base/temporary_file.h"
#include "proto/container/command_line.h"
#include "proto/control/trace_list.h"
#include "tools/cli/agent_arguments.h"
#include "tools/cli/child_process.h"
#include "tools/cli/kept_traces.h"
#include "tools/cli/metrics_arguments.h"
#include "tools/command/command.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

// What came of one JVM's trace.
struct Analysis {
  int code = kExitOk;
  std::string main;
  std::string output;
  bool selected_nothing = false;
};

std::string FolderForSockets() {
  // A socket's whole path has to fit in about 100 bytes.
  constexpr size_t kMaxLength = 70;
  const std::string folder = TemporaryFolder();
  return folder.starts_with('/') && folder.size() <= kMaxLength ? folder : "/tmp";
}

void AddToolOption(const std::string& option) {
  const char* present = std::getenv("JAVA_TOOL_OPTIONS");
  const std::string quoted = "'" + absl::StrReplaceAll(option, {{"'", R"('"'"')"}}) + "'";
  setenv("JAVA_TOOL_OPTIONS", (present == nullptr ? quoted : quoted + " " + present).c_str(), 1);
}

class RunCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("--spec", spec_, "A preset or a spec file; the default is metrics");
    arguments.Add("-o,--output", output_, "Write the trace here, and print no metrics");
    arguments.Add("--option", options_,
                  "Another agent option, such as engine=step; may be repeated");
    metrics_.Declare(arguments);
    arguments.AddRest(command_, "java and its arguments, or a script that starts java");
  }

  int Run() override {
    if (command_.empty()) return FailUsage("give the command after --, as in: run -- java Main");
    if (const absl::Status status = metrics_.Resolve(); !status.ok()) return FailUsage(status);
    if (output_ == "-") return FailUsage("stdout is the program's; give -o a FIFO or fd:N instead");
    const absl::StatusOr<int> wait_status = RunTraced();
    if (!wait_status.ok()) return Fail(wait_status.status());
    const int own_code = output_.empty() ? PrintAnalyses() : ReportKeptTraces(kept_, output_);
    const int program_code = ExitLike(*wait_status);
    return program_code != 0 ? program_code : own_code;
  }

  absl::StatusOr<int> RunTraced() {
    const absl::StatusOr<std::string> agent = FindAgent();
    if (!agent.ok()) return agent.status();
    if (agent->find('=') != std::string::npos) {
      return absl::InvalidArgumentError("-agentpath cannot take a path with a '=': " + *agent);
    }
    ChildProcess child;
    PrivateFolder folder;
    absl::Status status = folder.Create(FolderForSockets());
    if (!status.ok()) return status;
    const absl::StatusOr<Listener> listener = ListenOn("unix:" + folder.path() + "/trace");
    if (!listener.ok()) return listener.status();
    const std::string list = folder.path() + "/traces";
    if (!std::ofstream(list)) return SystemError("cannot create " + list);
    const std::string options = AgentOptions(listener->address, list);
    if (status = CheckAgentOptions(options, spec_); !status.ok()) return status;
    const std::string flag = "-agentpath:" + *agent + "=" + options;
    if (std::filesystem::path(command_[0]).filename() == "java") {
      command_.insert(command_.begin() + 1, flag);
    } else {
      AddToolOption(flag);
    }
    if (status = child.Start(command_); !status.ok()) return status;
    while (true) {
      if (const std::optional<int> wait_status = child.Wait(listener->socket.get())) {
        kept_ = TraceList::NamesIn(list);
        return *wait_status;
      }
      const int connection = accept4(listener->socket.get(), nullptr, nullptr, SOCK_CLOEXEC);
      if (connection < 0) return SystemError("cannot take the trace");
      // A script's JVMs may run at once, and wait for each other.
      analyses_.push_back(
          std::async(std::launch::async, [this, connection] { return Analyze(connection); }));
    }
  }

  std::string AgentOptions(const std::string& address, const std::string& list) const {
    std::vector<std::string> options = options_;
    const std::string own_socket = absl::StrReplaceAll(address, {{"%", "%%"}});
    options.push_back(OutOption(output_.empty() ? own_socket : output_));
    options.push_back(TraceListOption(list));
    if (!spec_.empty()) options.push_back(SpecOption(spec_));
    return absl::StrJoin(options, ",");
  }

  Analysis Analyze(int connection) const {
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader =
        TraceReader::OpenDescriptor(connection, "the JVM's trace");
    if (!reader.ok()) return {FailToOpen(reader.status()), "", ""};
    std::ostringstream output;
    bool selected_nothing = false;
    const int code = metrics_.Report(**reader, output, &selected_nothing);
    return {code, MainOf((*reader)->header().command_line), output.str(), selected_nothing};
  }

  int PrintAnalyses() {
    if (analyses_.empty()) return Fail(absl::NotFoundError("no JVM sent a trace"));
    int code = kExitOk;
    bool any_selected = false;
    for (std::future<Analysis>& pending : analyses_) {
      const Analysis analysis = pending.get();
      if (analyses_.size() > 1) Warn("metrics of " + analysis.main);
      std::cout << analysis.output << std::flush;
      // A build tool's own JVM need not run any code of the scope.
      if (analysis.selected_nothing && analysis.code == kExitFailed) continue;
      any_selected = true;
      if (code == kExitOk) code = analysis.code;
    }
    return any_selected ? code : kExitFailed;
  }

  std::string spec_;
  std::string output_;
  std::vector<std::string> options_;
  std::vector<std::string> command_;
  MetricsArguments metrics_;
  std::vector<std::string> kept_;                // the traces, with -o
  std::vector<std::future<Analysis>> analyses_;  // in the order that the JVMs started
};

const RegisterCommand<RunCommand> kRunCommand("run", "Trace a command, and print its metrics");

}  // namespace
}  // namespace startrail
