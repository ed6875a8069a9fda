// The agent beside native code and other agents, and what the JVM itself says of a traced run.
#include <sstream>

#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

std::string ExpectedOutput(const std::string& program) {
  return ReadFile(SourcePath("tests/end_to_end/programs/expected/" + program + ".txt"));
}

void ExpectBothWork(const Argv& agents) {
  const TracedRun run{RunProcess(JavaCommand("MidBlockThrows", agents)), "run.trail"};
  EXPECT_EQ(run.out, ExpectedOutput("MidBlockThrows"));
  EXPECT_EQ(run.err, "");
  run.Tool("check");
  const Counts counts = run.CountsOf("MidBlockThrows");
  EXPECT_EQ(Sum(counts, "* block * idiv"), 54'000);
  EXPECT_EQ(Sum(counts, "* block * ireturn"), 33'000);
}

std::string JacocoFlag() {
  return "-javaagent:" + BuildPath("java/jacocoagent.jar") + "=includes=MidBlockThrows";
}

TEST(SecondAgent, JacocoFirst) {
  ExpectBothWork({JacocoFlag(), AgentFlag("out=run.trail")});
  EXPECT_EQ(Occurrences(ReadFile(ScratchFolder() + "/jacoco.exec"), "MidBlockThrows"), 1);
}

TEST(SecondAgent, JacocoSecond) {
  ExpectBothWork({AgentFlag("out=run.trail"), JacocoFlag()});
  EXPECT_EQ(Occurrences(ReadFile(ScratchFolder() + "/jacoco.exec"), "MidBlockThrows"), 1);
}

TEST(SecondAgent, Debugger) {
  ExpectBothWork(
      {"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0",
       AgentFlag("out=run.trail")});
}

TEST(SecondAgent, RetransformsAndRedefines) {
  const TracedRun run = TraceJava("Redefinition", "spec=metrics",
                                  {"-javaagent:" + BuildPath("java/redefinition.jar")});
  EXPECT_EQ(run.out,
            "before version-1\nafter version-2\nbefore version-2\nafter version-3\n"
            "before version-3\nafter version-3\n")
      << run.err;
  run.Tool("check");
  const Counts counts = run.CountsOf("Redefinition$Target");
  EXPECT_EQ(Sum(counts, "* version * areturn"), 6);
  EXPECT_EQ(Sum(counts, "* run * return"), 3);
}

// The JVM's own log of loading and initialising the program's classes, without addresses.
std::vector<std::string> ClassLog(const std::string& program, Argv jvm_flags) {
  jvm_flags.emplace_back("-Xlog:class+load,class+init:stdout:none");
  std::istringstream lines(RunProcess(JavaCommand(program, jvm_flags)).out);
  std::vector<std::string> log;
  for (std::string line; std::getline(lines, line);) {
    const size_t initialising = line.find("Initializing '" + program);
    if (line.find("$$Lambda") != std::string::npos) continue;
    if (line.starts_with(program)) log.push_back("load " + line.substr(0, line.find(' ')));
    if (initialising != std::string::npos) {
      log.push_back(line.substr(initialising, line.rfind('\'') - initialising));
    }
  }
  return log;
}

TEST(Undisturbed, FreedMemoryIsLeftAlone) {
  for (const std::string preset : {"gc", "metrics"}) {
    Argv command = JavaCommand("Hello", {AgentFlag("out=run.trail,spec=" + preset)});
    command.insert(
        command.begin(),
        {"env", "LD_PRELOAD=" + BuildPath("tests/end_to_end/native/libfreed_memory_check.so")});
    const Outcome outcome = RunProcess(command);
    EXPECT_EQ(outcome.err, "") << preset;
    EXPECT_EQ(outcome.exit_code, 0) << preset;
  }
}

TEST(Undisturbed, OrderOfClassLoadingAndInitialisation) {
  for (const char* program : {"ClassInitialisers", "ThrowingConstructors"}) {
    const std::vector<std::string> untraced = ClassLog(program, {});
    EXPECT_GT(untraced.size(), 10);
    EXPECT_EQ(ClassLog(program, {AgentFlag("spec=metrics")}), untraced);
    EXPECT_EQ(ClassLog(program, {AgentFlag("spec=all")}), untraced);
  }
}

TEST(Undisturbed, MessagesThatNameLocalVariables) {
  STARTRAIL_NEEDS_JDK(17);
  const std::string source = SourcePath("tests/end_to_end/programs/java17/MessagesAndFrames.java");
  ASSERT_EQ(RunProcess({JdkTool("javac"), "-g", "-d", "debug", source}).exit_code, 0);
  const std::string untraced = RunProcess(JavaCommand("MessagesAndFrames", {"-cp", "debug"})).out;
  ASSERT_GT(Occurrences(untraced, "because \"parameter\" is null"), 0) << untraced;
  for (const char* options : {"spec=metrics", "spec=all"}) {
    EXPECT_EQ(TraceJava("MessagesAndFrames", options, {"-cp", "debug"}).out, untraced);
  }
}

}  // namespace
}  // namespace startrail
