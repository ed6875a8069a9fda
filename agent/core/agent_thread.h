// Threads of the agent's own that can call JVMTI. They are daemons in the system thread group, and
// the JVM leaves them out of what it tells the program about threads.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// `body` must not throw. The thread's name is `purpose` behind a prefix.
absl::Status StartAgentThread(Jvmti jvmti, Jni jni, const std::string& purpose,
                              std::function<void(Jni)> body);

bool IsAgentThreadName(std::string_view name);

}  // namespace startrail
