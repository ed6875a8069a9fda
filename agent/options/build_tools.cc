#include "agent/options/build_tools.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/files.h"
#include "spec/glob.h"

namespace startrail {
namespace {

// Daemons outlive the build, and the others run no tests.
constexpr std::array kToolCommands = {
    "org.gradle.launcher.*",
    "org.gradle.wrapper.*",
    "*/gradle-wrapper.jar*",
    "*/gradle-*cli-main-*.jar*",
    "*/gradle-launcher-*.jar*",
    "*.GradleWorkerMain *Gradle Worker Daemon*",
    "org.jetbrains.kotlin.daemon.*",
    "jdk.compiler/com.sun.tools.javac.Main*",
    "jdk.jartool/*",
    "jdk.javadoc/*",
};

constexpr std::array kMavenCommands = {"org.codehaus.plexus.classworlds.launcher.Launcher*",
                                       "org.apache.maven.wrapper.*"};

template <typename Globs>
bool IsAmong(const Globs& globs, std::string_view command) {
  return std::ranges::any_of(
      globs, [&](const char* glob) { return GlobMatches(glob, command, GlobMode::kExact); });
}

}  // namespace

bool FitToBuild(std::string_view java_command, AgentOptions& options) {
  if (options.gate.empty()) return true;
  // A daemon may hand its environment to the JVMs of a later build.
  if (access(options.output.trace_list.c_str(), F_OK) != 0) return false;
  if (IsAmong(kToolCommands, java_command)) return false;
  if (!IsAmong(kMavenCommands, java_command)) return true;
  // Maven's daemon starts as Maven does, but for this property.
  if (ReadFile("/proc/self/cmdline").value_or("").find("-Dmvnd.home=") != std::string::npos)
    return false;
  if (options.gate == "tests" && options.spec.window.IsWholeRun()) {
    // Maven's own JVM runs tests only with forkCount=0. Until then its probes pause.
    WindowEdge& start = options.spec.window.start.emplace();
    start.kind = WindowEdge::Kind::kCall;
    start.call = 1;
    start.methods.patterns = {
        {"org.apache.maven.surefire.booter.ProviderFactory", "invokeProvider"}};
  }
  return true;
}

}  // namespace startrail
