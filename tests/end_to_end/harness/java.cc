#include "tests/end_to_end/harness/java.h"

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "tests/end_to_end/harness/sanitizer.h"

namespace startrail {
namespace {

std::string JdkHome() {
  const char* home = std::getenv("STARTRAIL_TEST_JDK");
  return home != nullptr ? home : STARTRAIL_JDK_HOME;
}

// The build's JDK may be too old for the programs in java21/, so the one under test compiles them.
std::string ClassPathFor(const std::string& main_class) {
  if (main_class == "Workload") return STARTRAIL_WORKLOAD_CLASS_PATH;
  if (std::filesystem::exists(SourcePath("tests/end_to_end/generators/" + main_class + ".java"))) {
    return BuildPath("java/generators:") + STARTRAIL_ASM_CLASS_PATH;
  }
  if (std::filesystem::exists(
          SourcePath("tests/end_to_end/hazards/company/" + main_class + ".java"))) {
    return BuildPath("java/company:") + SourcePath("tests/end_to_end/hazards/company/resources:") +
           STARTRAIL_COMPANY_CLASS_PATH;
  }
  const std::string source = SourcePath("tests/end_to_end/programs/java21/" + main_class + ".java");
  if (!std::filesystem::exists(source)) {
    return BuildPath("java/programs:") + BuildPath("java/programs17:.");
  }
  std::string classes = ScratchFolder() + "/" + main_class;
  if (!std::filesystem::exists(classes)) {
    const Outcome javac = RunProcess({JdkTool("javac"), "--release", "21", "-d", classes, source});
    EXPECT_EQ(javac.exit_code, 0) << javac.err;
  }
  return classes;
}

Argv CommandWithClassPath(std::string_view program, const Argv& jvm_flags,
                          const std::string& more_class_path) {
  std::istringstream stream{std::string(program)};
  const Argv words(std::istream_iterator<std::string>(stream), {});
  Argv argv = {JdkTool("java"), "-Xverify:all", "-cp", ClassPathFor(words.at(0)) + more_class_path};
  if (const char* sanitizer = SanitizerLibrary()) {
    // Sanitizers of this age fail at random under the widest address randomisation.
    argv.insert(argv.begin(), {"setarch", "-R", "env", std::string("LD_PRELOAD=") + sanitizer});
  }
  argv.insert(argv.end(), jvm_flags.begin(), jvm_flags.end());
  argv.insert(argv.end(), words.begin(), words.end());
  return argv;
}

}  // namespace

int JdkRelease() {
  const std::string version = RunProcess({JdkTool("java"), "--full-version"}).out;
  return std::stoi(version.substr(version.find(' ')));
}

std::string JdkTool(std::string_view name) { return JdkHome() + "/bin/" + std::string(name); }

std::string SourcePath(std::string_view relative) {
  return STARTRAIL_SOURCE_DIR "/" + std::string(relative);
}

std::string BuildPath(std::string_view relative) {
  return STARTRAIL_BUILD_DIR "/" + std::string(relative);
}

std::string AgentFlag(std::string_view options) {
  const char* other = std::getenv("STARTRAIL_TEST_AGENT");
  return "-agentpath:" + (other != nullptr ? other : BuildPath("libstartrail.so")) + "=" +
         std::string(options);
}

Argv JavaCommand(std::string_view program, const Argv& jvm_flags) {
  return CommandWithClassPath(program, jvm_flags, "");
}

Argv StartrailCommand(const Argv& arguments) {
  Argv argv = {BuildPath("startrail")};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

std::string TracedRun::Tool(const std::string& command, const Argv& arguments) const {
  Argv argv = StartrailCommand({command, trace});
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  const Outcome tool = RunProcess(argv);
  EXPECT_EQ(tool.exit_code, 0) << "startrail " << command << ": " << tool.err
                               << tool.out.substr(0, 2000) << "\nthe JVM's stderr: " << err;
  return tool.out;
}

Counts TracedRun::CountsOf(std::string_view class_prefix, const std::string& by) const {
  return ParseCounts(Tool("counts", {"--by", by}), class_prefix);
}

std::string TracedRun::Metric(const std::string& name, const std::string& space) const {
  const std::string value = Tool("metrics", {"--metric", name, "--space", space});
  return value.substr(0, value.find('\n'));
}

TracedRun TraceJava(std::string_view program, std::string_view options, Argv jvm_flags) {
  const std::string trace = NewScratchPath(".trail");
  jvm_flags.push_back(AgentFlag(std::string(options) + ",out=" + trace));
  return {RunProcess(JavaCommand(program, jvm_flags)), trace};
}

Counts OracleCounts(std::string_view program, const std::string& class_prefix, Argv jvm_flags) {
  jvm_flags.push_back("-javaagent:" + BuildPath("java/oracle.jar=") + class_prefix);
  const std::string table = ScratchFolder() + "/oracle.tsv";
  std::filesystem::remove(table);
  const Outcome run = RunProcess(CommandWithClassPath(
      program, jvm_flags, ":" + BuildPath("java/oracle:") + STARTRAIL_ASM_CLASS_PATH));
  SCOPED_TRACE("under the oracle: " + run.err);
  return ParseCounts(ReadFile(table), class_prefix);
}

}  // namespace startrail
