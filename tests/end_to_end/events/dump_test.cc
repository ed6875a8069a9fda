// The dump on SIGQUIT, of a program whose threads stand at known places.
#include <csignal>

#include "tests/end_to_end/events/records.h"

namespace startrail {
namespace {

bool Dump(const Process& java, const std::string& trace) {
  const size_t before = Records(trace, "MonitorDump").size();
  java.Signal(SIGQUIT);
  return java.WaitUntil([&] { return Records(trace, "MonitorDump").size() > before; });
}

size_t Count(const std::string& text, const std::string& pattern) {
  return Matches(text, pattern).size();
}

// The frames that the program printed come in the same order in the dump.
void ExpectStacks(const Fields& dump, const std::string& printed) {
  const std::string& traces = dump.at("traces");
  EXPECT_EQ(std::to_string(Count(traces, R"(" #\d+ \w+\n)")), dump.at("num_traces"));
  const auto frames = Matches(printed.substr(0, printed.find("ready")), R"(\S+\(\w+\.java:\d+\))");
  EXPECT_GT(frames.size(), 1000);
  size_t at = 0;
  for (const auto& frame : frames) {
    at = traces.find("  at " + frame[0] + " offset ", at + 1);
    ASSERT_NE(at, std::string::npos) << frame[0];
  }
  EXPECT_EQ(Occurrences(traces, "StuckThreads.await(StuckThreads.java:25) offset 7\n"), 1500);
  EXPECT_EQ(Count(traces, R"("blocker" #\d+ blocked\n  at StuckThreads.block\S+ offset 6\n)"), 1);
  EXPECT_EQ(Count(traces, R"("waiter" #\d+ waiting\n)"), 1);
  EXPECT_EQ(Occurrences(traces, "Startrail"), 0);
}

constexpr const char* kParked =
    R"(ReentrantLock\$NonfairSync object \d+\n  owner "main" #\d+\n  parked "two\\n\\"lines\\"")";

class ThreadDump : public testing::TestWithParam<const char*> {};

TEST_P(ThreadDump, ShowsOriginalFramesAndWhoHoldsWhat) {
  WriteScratchFile("dump.sj", std::string("use ") + GetParam() + "; use locks;");
  Process java(JavaCommand("StuckThreads", {AgentFlag("spec=dump.sj,out=t.trail")}));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  ASSERT_TRUE(Dump(java, "t.trail"));
  const Outcome outcome = java.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(RunProcess(StartrailCommand({"check", "t.trail"})).exit_code, 0);
  EXPECT_EQ(Records("t.trail", "DataDumpRequest").size(), 1);

  const Fields dump = Records("t.trail", "MonitorDump").at(0);
  ExpectStacks(dump, outcome.out);
  const std::string& locks = dump.at("data");
  SCOPED_TRACE(locks);
  EXPECT_EQ(std::to_string(locks.size()), dump.at("data_len"));
  EXPECT_EQ(Count(locks, R"(\$Bell object \d+\n  waiting "waiter")"), 1);
  EXPECT_EQ(Count(locks, kParked), 1);
  const auto gate =
      Matches(locks, R"(\$Gate object (\d+)\n  owner "main" #1\n  blocked "blocker")");
  ASSERT_EQ(gate.size(), 1);
  size_t contentions = 0;
  for (const Fields& event : Records("t.trail", "MonitorContendedEnter")) {
    contentions += event.at("object") == gate[0][1] ? 1 : 0;
  }
  EXPECT_EQ(contentions, 1);
}

TEST_P(ThreadDump, ContentionIsPlacedAtItsMonitorenter) {
  WriteScratchFile("sites.sj",
                   std::string("use ") + GetParam() + "; event MonitorContendedEnter { *: yes; }");
  Process java(JavaCommand("StuckThreads", {AgentFlag("spec=sites.sj,out=t.trail")}));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  EXPECT_EQ(java.Wait().exit_code, 0);
  const Outcome printed =
      RunProcess(StartrailCommand({"print", "t.trail", "--event", "MonitorContendedEnter"}));
  EXPECT_EQ(Occurrences(printed.out, "StuckThreads.block()V offset=5"), 1) << printed.out;
}

INSTANTIATE_TEST_SUITE_P(Presets, ThreadDump, testing::Values("gc", "metrics"));

TEST(ThreadDumps, AThreadInAProbeIsShownInItsOwnCode) {
  WriteScratchFile("dump.sj", R"(use metrics; event MonitorDump { *: yes; }
      event InstructionStart { counted: yes; } event ObjectAlloc { counted: yes; }
      scope { include class StuckThreads; include thread spinner; })");
  Process java(JavaCommand("StuckThreads spin", {"-Xint", AgentFlag("spec=dump.sj,out=t.trail")}));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(Dump(java, "t.trail"));
  for (const Fields& dump : Records("t.trail", "MonitorDump")) {
    EXPECT_EQ(dump.at("num_traces"), "1");
    EXPECT_EQ(dump.at("data"), "");
    EXPECT_EQ(Count(dump.at("traces"), R"(runnable\n  at StuckThreads.spin\(\w+.java:38\))"), 1)
        << dump.at("traces");
  }
}

TEST(ThreadDumps, AfterAnAttachMonitorsAreUntraced) {
  Process java(JavaCommand("StuckThreads"));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  Process attach(StartrailCommand({"attach", std::to_string(java.pid()), "-o", "t.trail",
                                   "--duration", "1h", "--spec", "locks"}));
  ASSERT_TRUE(attach.WaitUntil([] { return !Records("t.trail", "ThreadStart").empty(); }));
  ASSERT_TRUE(Dump(java, "t.trail"));
  attach.Signal(SIGINT);
  EXPECT_EQ(attach.Wait().exit_code, 0);
  const Fields dump = Records("t.trail", "MonitorDump").at(0);
  ExpectStacks(dump, java.Wait().out);
  EXPECT_EQ(Count(dump.at("data"), kParked), 1) << dump.at("data");
  EXPECT_EQ(Occurrences(RunProcess(StartrailCommand({"info", "t.trail"})).out, "monitor-owners"),
            1);
}

}  // namespace
}  // namespace startrail
