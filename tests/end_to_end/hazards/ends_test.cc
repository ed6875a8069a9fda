// However a process ends, it has its own exit code, and its trace is whole.
#include <algorithm>
#include <csignal>
#include <random>

#include "gmock/gmock.h"
#include "spec/presets.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

struct Way {
  std::string name;
  int exit_code;
};
const std::array<Way, 4> kWays = {
    {{"return", 0}, {"exit", 5}, {"halt", 6}, {"signal", 128 + SIGTERM}}};

void ExpectEnds(const std::string& preset, const Way& way, std::mt19937& random) {
  const std::string program = "BusyEnd " + way.name + " " + std::to_string(20 + random() % 200);
  SCOPED_TRACE(preset + ": " + program);
  Process java(JavaCommand(program, {AgentFlag("out=run.trail,spec=" + preset)}));
  ASSERT_TRUE(java.WaitForOutput("busy"));
  if (way.name == "signal") java.Signal(SIGTERM);
  const TracedRun run{java.Wait(), "run.trail"};
  EXPECT_EQ(run.exit_code, way.exit_code);
  EXPECT_EQ(run.out + run.err, "busy\n");
  run.Tool("check");
}

std::vector<std::string> PresetNames() {
  std::vector<std::string> names;
  for (const Preset& preset : Presets()) names.emplace_back(preset.name);
  return names;
}

class BusyEnds : public testing::TestWithParam<std::string> {};

TEST_P(BusyEnds, EveryWay) {
  std::mt19937 random(JdkRelease() * 100 + GetParam().size());
  for (const Way& way : kWays) ExpectEnds(GetParam(), way, random);
}
INSTANTIATE_TEST_SUITE_P(, BusyEnds, testing::ValuesIn(PresetNames()),
                         [](const auto& preset) { return preset.param; });

// Daemon threads go on parking, and the launcher attaches a last thread, while the JVM dies.
TEST(Ends, WhileThreadsPark) {
  std::mt19937 random(JdkRelease());
  ExpectEnds("locks", kWays[0], random);
  ExpectEnds("all", kWays[random() % kWays.size()], random);
}

void ExpectDumpOfAFullHeap(const Argv& flags) {
  const Outcome untraced = RunProcess(JavaCommand("FillHeap", flags));
  const TracedRun run = TraceJava("FillHeap", "spec=bytecode,heapdump=oom", flags);
  EXPECT_EQ(run.exit_code, untraced.exit_code);
  EXPECT_EQ(run.out, untraced.out);
  run.Tool("check");
  EXPECT_THAT(run.Tool("heap"), HasSubstr("retained\nlong[]\t"));
  EXPECT_EQ(Occurrences(run.Tool("print", {"--event", "JVMShutDown"}), "JVMShutDown"), 1);
}

TEST(Ends, OnAFullHeap) { ExpectDumpOfAFullHeap({"-Xmx32m", "-XX:+UseG1GC"}); }

TEST(Ends, UnderExitOnOutOfMemoryError) {
  ExpectDumpOfAFullHeap({"-Xmx32m", "-XX:+ExitOnOutOfMemoryError"});
  const TracedRun run =
      TraceJava("FillHeap", "spec=gc", {"-Xmx32m", "-XX:+ExitOnOutOfMemoryError"});
  EXPECT_EQ(run.out, "Terminating due to java.lang.OutOfMemoryError: Java heap space\n");
  EXPECT_EQ(run.exit_code, 3);
  run.Tool("check");
}

// As in a container's image, which has no module for management.
TEST(Ends, OutOfMemoryOnARuntimeOfJavaBaseAlone) {
  const Outcome jlink =
      RunProcess({JdkTool("jlink"), "--add-modules", "java.base", "--output", "runtime"});
  if (jlink.exit_code != 0) GTEST_SKIP() << "this JDK cannot link a runtime: " << jlink.out;
  Argv java = JavaCommand("FillHeap", {"-Xmx32m", "-XX:+ExitOnOutOfMemoryError",
                                       AgentFlag("out=run.trail,spec=gc,heapdump=oom")});
  std::ranges::replace(java, JdkTool("java"), "runtime/bin/java");
  const TracedRun run{RunProcess(java), "run.trail"};
  EXPECT_EQ(run.out, "Terminating due to java.lang.OutOfMemoryError: Java heap space\n");
  EXPECT_EQ(run.exit_code, 3);
  run.Tool("check");
  EXPECT_THAT(run.Tool("heap"), HasSubstr("retained\nlong[]\t"));
}

TEST(Ends, WhenNativeCodeExits) {
  const TracedRun run =
      TraceJava("NativeExit " + BuildPath("tests/end_to_end/native/libnative_calls.so"));
  EXPECT_EQ(run.exit_code, 9) << run.out;
  run.Tool("check");
  EXPECT_EQ(Sum(run.CountsOf("NativeExit", "method"), "* exit *"), 1);
}

}  // namespace
}  // namespace startrail
