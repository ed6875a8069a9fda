// The agent's side of `startrail attach`: a trace that starts and stops in a running JVM.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// Connects to the command's socket, and serves it on a thread of its own, so that the JVM stays
// free for other tools.
absl::Status ServeAttachCommand(JavaVM* vm, const std::string& socket_path);

}  // namespace startrail
