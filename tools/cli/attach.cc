// startrail attach: takes a heap dump of a running JVM, or records it for a while.
#include <unistd.h>

#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "agent/options/options.h"
#include "agent/sinks/destination.h"
#include "base/units.h"
#include "tools/attach/attached_agent.h"
#include "tools/cli/agent_arguments.h"
#include "tools/cli/attach_plan.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

class Attach : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Add("PID", pid_, "The JVM's process id");
    arguments.Add("-o,--output", output_,
                  "A path, -, unix:PATH or tcp:HOST:PORT; %p is the JVM's pid, %t the time");
    arguments.Add("--duration", duration_, "Record events for this long, such as 500ms, 10s or 2m");
    arguments.Add("--spec", spec_, "What to record: a preset or a file; default: locks");
    arguments.Add("--dump", dump_, "Dump the heap at the end; without --duration, it always does");
    arguments.Add("--no-values", no_values_, "Leave field and array values out of dumps");
    arguments.Add("--option", options_, "Another agent option, such as heapdump=gc:5");
  }

  int Run() override {
    const std::chrono::nanoseconds duration(
        ParseDuration(duration_, BareTime::kSeconds).value_or(0));
    if (!duration_.empty() && duration.count() == 0) {
      return FailUsage("--duration needs a time above zero, such as 500ms, 10s or 2m");
    }
    if (output_.empty() || output_.starts_with("fd:")) {
      return FailUsage("-o needs a path, a socket, or - for stdout");
    }
    if (output_ == "-" && isatty(STDOUT_FILENO) != 0) {
      return FailUsage("a trace is binary, and stdout is a terminal");
    }
    if (const absl::Status status = CheckAgentOptions(Options(SpecOption(Spec())), spec_);
        !status.ok()) {
      return Fail(status);
    }
    absl::StatusOr<AttachedAgent> agent = Start();
    if (!agent.ok()) return Fail(agent.status());
    const absl::Status status = Record(*agent, duration);
    return status.ok() ? kExitOk : Fail(status);
  }

 private:
  std::string Spec() const { return !spec_.empty() ? spec_ : duration_.empty() ? "heap" : "locks"; }

  std::string Options(const std::string& spec_option) const {
    std::vector<std::string> options = options_;
    options.push_back(spec_option);
    if (output_ != "-") options.push_back(OutOption(output_));
    if (no_values_) options.emplace_back("heapvalues=no");
    return absl::StrJoin(options, ",");
  }

  absl::StatusOr<AttachedAgent> Start() const {
    const absl::StatusOr<std::string> library = FindAgent();
    if (!library.ok()) return library.status();
    const absl::StatusOr<JvmProcess> jvm = JvmProcess::Find(pid_);
    if (!jvm.ok()) return jvm.status();
    JvmFolder spec_folder(*jvm);
    const absl::StatusOr<std::string> spec = SpecOptionFor(*jvm, Spec(), spec_folder);
    if (!spec.ok()) return spec.status();
    absl::StatusOr<AttachedAgent> agent = AttachedAgent::Load(*jvm, *library, Warn);
    if (!agent.ok()) return agent;
    const absl::StatusOr<FileDescriptor> file = output_ == "-" ? FileDescriptor() : OpenFor(*jvm);
    if (!file.ok()) return file.status();
    absl::Status status =
        agent->Start(Options(*spec), output_ == "-" ? STDOUT_FILENO : file->get());
    if (!status.ok()) return status;
    return agent;
  }

  // Not valid if the JVM can open the destination itself.
  absl::StatusOr<FileDescriptor> OpenFor(const JvmProcess& jvm) const {
    // Any spec will do, and the user's may be a pipe that has been read.
    absl::StatusOr<AgentOptions> options = ParseAgentOptions(Options("spec=locks"), true);
    if (!options.ok()) return options.status();
    OutputOptions& output = options->output;
    const absl::StatusOr<bool> must_open = MustOpenFor(jvm, output);
    if (!must_open.ok()) return must_open.status();
    if (!*must_open) return FileDescriptor();
    absl::StrReplaceAll({{"%%", "%%"}, {"%p", std::to_string(pid_)}}, &output.destination);
    absl::StatusOr<Destination> destination = OpenDestination(output);
    if (!destination.ok()) return destination.status();
    Warn("the trace goes to " + destination->name);
    return std::move(destination->descriptor);
  }

  absl::Status Record(AttachedAgent& agent, std::chrono::nanoseconds duration) const {
    if (!duration_.empty()) {
      Warn("recording for " +
           (ParseDuration(duration_, BareTime::kRefused) ? duration_ : duration_ + "s") +
           (spec_.empty() ? ": threads, classes, GC and monitor contention; --spec alloc has "
                            "allocations; calls and instructions need the agent from the start"
                          : ""));
    }
    if (!duration_.empty() && !agent.Wait(duration)) {
      if (dump_) return absl::UnavailableError("the JVM ended before the time for its dump");
      Warn("the JVM ended before the time was up");
      return absl::OkStatus();
    }
    const absl::Status status = dump_ || duration_.empty() ? agent.Dump() : absl::OkStatus();
    // If the trace could not be written, that is also why the dump failed.
    const absl::Status written = agent.Stop();
    return written.ok() ? status : written;
  }

  uint64_t pid_ = 0;
  std::string output_ = "startrail-%p-%t.trail";
  std::string duration_;
  std::string spec_;
  std::vector<std::string> options_;
  bool dump_ = false;
  bool no_values_ = false;
};

const RegisterCommand<Attach> kAttach("attach", "Dump the heap of a running JVM, or record it");

}  // namespace
}  // namespace startrail
