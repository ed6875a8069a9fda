#include "tools/cli/attach_plan.h"

#include <filesystem>

#include "agent/options/options.h"
#include "base/sockets.h"
#include "spec/presets.h"
#include "tools/cli/agent_arguments.h"
#include "tools/command/command.h"

namespace startrail {

absl::StatusOr<std::string> SpecOptionFor(const JvmProcess& jvm, const std::string& spec,
                                          JvmFolder& folder) {
  std::error_code ignored;
  if (FindPreset(spec) != nullptr ||
      (jvm.SharesFiles() && std::filesystem::is_regular_file(spec, ignored) &&
       !spec.starts_with("/dev/"))) {
    return SpecOption(spec);
  }
  const absl::StatusOr<AgentOptions> parsed = ParseAgentOptions(SpecOption(spec), true);
  if (!parsed.ok()) return parsed.status();
  if (!parsed->spec.warning.empty()) Warn(parsed->spec.warning);
  if (absl::Status status = folder.Create(); !status.ok()) return status;
  const absl::StatusOr<std::string> copy = folder.Put("spec.sj", parsed->spec.Expand());
  if (!copy.ok()) return copy.status();
  return SpecOption(*copy);
}

absl::StatusOr<bool> MustOpenFor(const JvmProcess& jvm, const OutputOptions& output) {
  if (IsSocketAddress(output.destination) && !SocketPathOf(output.destination))
    return !jvm.SharesNamespace("net");
  if (jvm.SharesFiles()) return false;
  if (output.split_bytes == 0) return true;
  // The agent makes each part itself.
  const std::string folder = std::filesystem::path(output.destination).parent_path();
  if (jvm.Sees(folder)) return false;
  return absl::FailedPreconditionError("split= needs a folder that the JVM can see, which " +
                                       folder + " is not");
}

}  // namespace startrail
