// What a command passes to a JVM to load the agent. Paths are made absolute, as that JVM may have
// another working directory.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/command/command.h"

namespace startrail {

// The path of libstartrail.so, which lies beside this program.
absl::StatusOr<std::string> FindAgent();

// out=PLACE and spec=NAME, with commas escaped.
std::string OutOption(const std::string& place);
std::string SpecOption(const std::string& preset_or_path);
std::string TraceListOption(const std::string& path);

// --include, --exclude, --during and --values.
class ScopeArguments {
 public:
  void Declare(Arguments& arguments);
  std::vector<std::string> AgentOptions() const;

 private:
  std::vector<std::string> include_;
  std::vector<std::string> exclude_;
  std::string during_;
  std::vector<std::string> values_;
};

// Finds what the agent would refuse, before a JVM is started or disturbed. `spec` is as typed.
absl::Status CheckAgentOptions(const std::string& options, const std::string& spec);

}  // namespace startrail
