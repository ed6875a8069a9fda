// A running HotSpot JVM, found through /proc, and its attach mechanism.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "proto/control/command_channel.h"

namespace startrail {

class JvmProcess {
 public:
  // Only looks: fails if the process is not a JVM, or not this user's.
  static absl::StatusOr<JvmProcess> Find(uint64_t pid);

  // What this process must put before a path of the JVM's, which may be in a container.
  std::string root() const { return proc_ + "/root"; }
  // As the JVM names it.
  std::string WorkingFolder() const;
  // `kind` is a name in /proc/PID/ns.
  bool SharesNamespace(const std::string& kind) const;
  // Whether the absolute path leads the JVM to the same file.
  bool Sees(const std::string& path) const;
  bool SharesFiles() const { return SharesNamespace("mnt") && Sees("/"); }
  // The path from which the JVM has loaded a library with that file name, which may be gone.
  std::optional<std::string> PathOfLoaded(const std::string& name) const;
  // Lets the JVM use a file that root has made for it.
  void GiveAway(const std::string& path) const;
  void GiveAway(const FileDescriptor& file) const;
  // To the agent of a JVM whose window is manual.
  absl::StatusOr<CommandChannel> ConnectToWindow() const;
  // Has the JVM load the library and call its Agent_OnAttach, and waits for that to return.
  absl::Status LoadAgent(const std::string& library, const std::string& options) const;

 private:
  std::string TemporaryFolder() const { return root() + "/tmp"; }
  std::string SocketPath() const;
  absl::Status CheckSignalIsSafe() const;
  absl::Status StartListener() const;
  absl::StatusOr<FileDescriptor> Connect() const;

  pid_t pid_ = 0;
  std::string proc_;
  std::string name_;     // for messages
  std::string own_pid_;  // in the JVM's own namespace
  uid_t user_ = 0;
  gid_t group_ = 0;
};

}  // namespace startrail
