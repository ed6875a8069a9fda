#include "tools/cli/agent_arguments.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "agent/options/options.h"
#include "base/sockets.h"
#include "spec/presets.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

std::string Escape(const std::string& text) { return absl::StrReplaceAll(text, {{",", "\\,"}}); }

// What to put before a path to make it absolute.
std::string Anchor(const std::string& path) {
  std::error_code error;
  const fs::path here = fs::current_path(error);
  return error || path.starts_with('/') ? "" : here.string() + "/";
}

// The working directory is no pattern, though the path may be.
std::string AnchorPattern(const std::string& path) {
  return absl::StrReplaceAll(Anchor(path), {{"%", "%%"}}) + path;
}

}  // namespace

absl::StatusOr<std::string> FindAgent() {
  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  const fs::path built = folder / "libstartrail.so";
  const fs::path installed =
      (folder / STARTRAIL_AGENT_FOLDER / built.filename()).lexically_normal();
  for (const fs::path& agent : {built, installed}) {
    if (fs::exists(agent, error)) return agent.string();
  }
  return absl::NotFoundError("the agent is neither at " + installed.string() +
                             " nor beside this program");
}

std::string OutOption(const std::string& place) {
  if (const auto path = SocketPathOf(place)) return "out=unix:" + Escape(AnchorPattern(*path));
  const bool is_path = !IsSocketAddress(place) && !place.starts_with("fd:");
  return "out=" + Escape(is_path ? AnchorPattern(place) : place);
}

std::string SpecOption(const std::string& preset_or_path) {
  // A name that is no file may be a misspelt preset, which the agent can correct.
  std::error_code error;
  const bool is_file = FindPreset(preset_or_path) == nullptr && fs::exists(preset_or_path, error);
  return "spec=" + Escape((is_file ? Anchor(preset_or_path) : "") + preset_or_path);
}

std::string TraceListOption(const std::string& path) { return "tracelist=" + Escape(path); }

void ScopeArguments::Declare(Arguments& arguments) {
  arguments.Add("--include", include_,
                "Trace only these classes or methods, such as 'com.example.*'; may be repeated");
  arguments.Add("--exclude", exclude_, "Leave these out; likewise");
  arguments.Add("--during", during_,
                "Trace only the call METHOD#N, or METHOD#each; or manual, for startrail ctl");
  arguments.Add("--values", values_,
                "Record the arguments and results of this method; a glob, may be repeated");
}

std::vector<std::string> ScopeArguments::AgentOptions() const {
  std::vector<std::string> options;
  if (!include_.empty()) options.push_back("include=" + Escape(absl::StrJoin(include_, "+")));
  if (!exclude_.empty()) options.push_back("exclude=" + Escape(absl::StrJoin(exclude_, "+")));
  if (!during_.empty()) options.push_back("during=" + Escape(during_));
  if (!values_.empty()) options.push_back("values=" + Escape(absl::StrJoin(values_, "+")));
  return options;
}

absl::Status CheckAgentOptions(const std::string& options, const std::string& spec) {
  // A pipe can be read only once.
  if (std::error_code error; fs::is_other(spec, error)) return absl::OkStatus();
  absl::Status status = ParseAgentOptions(options).status();
  const std::string message(status.message());
  if (!message.starts_with("options:1:")) return status;
  // The column would be one in a text that the user never saw.
  return absl::InvalidArgumentError(message.substr(message.find(' ') + 1));
}

}  // namespace startrail
