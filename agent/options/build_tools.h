// Which of a build's JVMs `startrail run --gate` traces. All of them get the agent.
#pragma once

#include <string_view>

#include "agent/options/options.h"

namespace startrail {

// `java_command` is the property sun.java.command. Gives false for a JVM that is to be left alone,
// and may narrow the options of another.
bool FitToBuild(std::string_view java_command, AgentOptions& options);

}  // namespace startrail
