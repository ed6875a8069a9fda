#include "tools/cli/traced_command.h"

#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/sockets.h"
#include "base/temporary_file.h"
#include "proto/control/trace_list.h"
#include "tools/cli/agent_arguments.h"
#include "tools/cli/child_process.h"

namespace startrail {
namespace {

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

// A daemon that is running may not take our environment, and a new one would keep it.
void AvoidGradleDaemon() {
  const char* present = std::getenv("GRADLE_OPTS");
  const std::string options = present == nullptr ? "" : present;
  setenv("GRADLE_OPTS", (options + " -Dorg.gradle.daemon=false").c_str(), 1);
}

std::string OptionsFor(const TracedCommand& command, const std::string& address,
                       const std::string& list) {
  std::vector<std::string> options = command.agent_options;
  const std::string own_socket = absl::StrReplaceAll(address, {{"%", "%%"}});
  options.push_back(OutOption(command.output.empty() ? own_socket : command.output));
  options.push_back(TraceListOption(list));
  if (!command.spec.empty()) options.push_back(SpecOption(command.spec));
  return absl::StrJoin(options, ",");
}

}  // namespace

bool TracedCommand::is_java() const { return std::filesystem::path(words[0]).filename() == "java"; }

absl::StatusOr<TracedCommand::Ending> TracedCommand::Run(
    const std::function<void(int connection)>& on_trace) const {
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
  const std::string options = OptionsFor(*this, listener->address, list);
  if (status = CheckAgentOptions(options, spec); !status.ok()) return status;
  const std::string flag = "-agentpath:" + *agent + "=" + options;
  std::vector<std::string> command = words;
  if (is_java() && !traces_children) {
    command.insert(command.begin() + 1, flag);
  } else {
    AddToolOption(flag);
  }
  if (traces_children) AvoidGradleDaemon();
  if (status = child.Start(command); !status.ok()) return status;
  while (true) {
    if (const std::optional<int> wait_status = child.Wait(listener->socket.get()))
      return Ending{*wait_status, TraceList::NamesIn(list)};
    const int connection = accept4(listener->socket.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0) return SystemError("cannot take the trace");
    on_trace(connection);
  }
}

}  // namespace startrail
