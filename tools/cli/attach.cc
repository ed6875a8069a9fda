// startrail attach: takes a heap dump of a running JVM, or records it for a while.
#include <unistd.h>

#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/units.h"
#include "tools/attach/attached_agent.h"
#include "tools/cli/agent_arguments.h"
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
    if (const absl::Status status = CheckAgentOptions(AgentOptions(), spec_); !status.ok()) {
      return Fail(status);
    }
    const absl::StatusOr<std::string> library = FindAgent();
    if (!library.ok()) return Fail(library.status());
    absl::StatusOr<AttachedAgent> agent = AttachedAgent::Load(pid_, *library, Warn);
    if (!agent.ok()) return Fail(agent.status());
    const absl::Status status = Record(*agent, duration);
    return status.ok() ? kExitOk : Fail(status);
  }

 private:
  std::string AgentOptions() const {
    std::vector<std::string> options = options_;
    const char* preset = duration_.empty() ? "heap" : "locks";
    options.push_back(SpecOption(spec_.empty() ? preset : spec_));
    if (output_ != "-") options.push_back(OutOption(output_));
    if (no_values_) options.emplace_back("heapvalues=no");
    return absl::StrJoin(options, ",");
  }

  absl::Status Record(AttachedAgent& agent, std::chrono::nanoseconds duration) const {
    absl::Status status = agent.Start(AgentOptions(), output_ == "-" ? STDOUT_FILENO : -1);
    if (!status.ok()) return status;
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
    if (dump_ || duration_.empty()) status = agent.Dump();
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
