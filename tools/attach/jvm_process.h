// A running HotSpot JVM, found through /proc, and its attach mechanism.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "proto/control/command_channel.h"

namespace startrail {

class JvmProcess {
 public:
  // Only looks: fails if the process is not a JVM, or not this user's.
  static absl::StatusOr<JvmProcess> Find(uint64_t pid);

  // The JVM's /tmp as this process reaches it, which differs if the JVM is in a container.
  std::string TemporaryFolder() const { return proc_ + "/root/tmp"; }
  // Lets the JVM use a file that root has made for it.
  void GiveAway(const std::string& path) const;
  // To the agent of a JVM whose window is manual.
  absl::StatusOr<CommandChannel> ConnectToWindow() const;
  // Has the JVM load the library and call its Agent_OnAttach, and waits for that to return.
  absl::Status LoadAgent(const std::string& library, const std::string& options) const;

 private:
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
