// Runs Java programs under the agent, and the startrail tool on their traces.
//
//   TEST(Hello, RunsFourInstructions) { EXPECT_EQ(TraceJava("Hello").Metric("size.run.value"),
//   "4"); }
//
// A program is a main class and its arguments, such as "Workload xalan 1 1". It comes from
// tests/end_to_end/programs/ or generators/, tests/workloads/ or the scratch folder. The JDK is the
// one in STARTRAIL_TEST_JDK, or else the build's, and always runs with -Xverify:all.
// STARTRAIL_TEST_AGENT names another build of the agent, and STARTRAIL_TEST_PRELOAD its sanitizer.
#pragma once

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tests/end_to_end/harness/counts.h"
#include "tests/end_to_end/harness/process.h"
#include "tests/end_to_end/harness/scratch.h"

namespace startrail {

// The feature release of the JDK under test, such as 17.
int JdkRelease();
// The path of one of its tools, such as "jcmd".
std::string JdkTool(std::string_view name);
// Paths below the roots of the source tree and the build.
std::string SourcePath(std::string_view relative);
std::string BuildPath(std::string_view relative);

#define STARTRAIL_NEEDS_JDK(release) \
  if (::startrail::JdkRelease() < (release)) GTEST_SKIP() << "needs JDK " << (release)

// -agentpath:...=OPTIONS
std::string AgentFlag(std::string_view options);
Argv JavaCommand(std::string_view program, const Argv& jvm_flags = {});
Argv StartrailCommand(const Argv& arguments);
inline Outcome Startrail(const Argv& arguments) { return RunProcess(StartrailCommand(arguments)); }

struct TracedRun : Outcome {
  std::string trace;  // its path

  // What `startrail COMMAND TRACE ARGUMENTS` prints. An exit code other than 0 fails the test.
  std::string Tool(const std::string& command, const Argv& arguments = {}) const;
  Counts CountsOf(std::string_view class_prefix, const std::string& by = "instruction") const;
  std::string Metric(const std::string& name, const std::string& space = "app") const;
};

// Adds out= to the agent's options.
TracedRun TraceJava(std::string_view program, std::string_view options = "spec=metrics",
                    Argv jvm_flags = {});

// Runs the program under the oracle instead of the agent, and behind any agent in the flags.
Counts OracleCounts(std::string_view program, const std::string& class_prefix, Argv jvm_flags = {});

}  // namespace startrail
