// A viewer that comes, filters, pauses, stalls and dies, against a running JVM.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "tests/end_to_end/harness/sanitizer.h"
#include "tests/end_to_end/layout/live_jvm.h"

namespace startrail {
namespace {

using enum LayoutEvent;

constexpr size_t Index(LayoutEvent event) { return static_cast<size_t>(event); }

LiveHello Only(LayoutEvent event, LayoutFilter filter) {
  LiveHello hello;
  hello.filters.fill({.enabled = false});
  hello.filters[Index(event)] = filter;
  return hello;
}

TEST(Live, AViewerComesLeavesAndReturns) {
  LiveJvm java;
  uint64_t last_pause = 0;
  for (int visit = 0; visit < 3; ++visit) {
    Viewer viewer;
    EXPECT_EQ(viewer->info().process_id, java.pid());
    EXPECT_EQ(viewer->info().collector, "Serial");
    EXPECT_TRUE(Has(viewer->info().jvm, " " + std::to_string(JdkRelease())));
    EXPECT_TRUE(viewer->info().command_line.ends_with(kBusyRounds));
    const HeapLayout first = viewer.NextLayout();
    EXPECT_EQ(first.event, kConnect);
    EXPECT_GE(first.pause, last_pause + (visit > 0 ? 2 : 0));
    for (uint64_t i = 0; i < 8; ++i) {
      last_pause = viewer.NextLayout().pause;
      EXPECT_EQ(last_pause, first.pause + 1 + i / 2);
    }
    viewer->Disconnect();
    EXPECT_TRUE(absl::IsCancelled(viewer.End()));
    EXPECT_TRUE(java.GoesOn(3));
  }
  Viewer last;
  java.ExpectCleanExit();
  EXPECT_EQ(last.End(), absl::UnavailableError("the JVM has exited"));
  EXPECT_FALSE(std::filesystem::exists(SocketPath()));
}

// The program keeps an array of 3 MB, and here never collects. Epsilon has no driver.
TEST(Live, ANewViewerSeesTheHeapWithoutACollection) {
  for (const std::string collector : {"G1", "Parallel", "Epsilon"}) {
    LiveJvm java("HeapRounds", {"-XX:+UnlockExperimentalVMOptions", "-XX:+Use" + collector + "GC",
                                "-Xms64m", "-Xmx64m", "-Xlog:disable"});
    const HeapLayout layout = Viewer().NextLayout();
    EXPECT_EQ(layout.collector, collector);
    EXPECT_EQ(layout.pause, 0);
    EXPECT_GE(layout.used, 3 * kMegabyte) << collector;
    EXPECT_LE(layout.used, 12 * kMegabyte) << collector;
    EXPECT_EQ(Has(layout.fallback, "the collector is not"), collector == "Epsilon");
    java.ExpectCleanExit();
  }
}

// Each connection reads the heap beside the program and the collector's own threads.
TEST(Live, ConnectingIsSafeWhileZFreesPages) {
  STARTRAIL_NEEDS_ZGC();
  STARTRAIL_NEEDS_JDK(17);
  LiveJvm java("HeapRounds 20000", {"-XX:+UseZGC", "-Xmx64m"});
  EXPECT_TRUE(java.WaitUntil([&, goal = java.Rounds() + 5] {
    for (int i = 0; i < 10; ++i) {
      const HeapLayout layout = Viewer().NextLayout();
      EXPECT_GE(layout.used, 3 * kMegabyte);
      EXPECT_EQ(layout.fallback, "");
    }
    return java.Rounds() >= goal;
  }));
  java.ExpectCleanExit();
}

TEST(Live, PausesStepsAndResumes) {
  LiveJvm java;
  Viewer viewer;
  viewer->Pause();
  HeapLayout last = viewer.UntilPaused();
  EXPECT_TRUE(java.StandsStill());
  // Steps that come at once are all taken.
  for (int i = 0; i < 4; ++i) viewer->Step();
  const HeapLayout paused = last;
  for (int i = 0; i < 4; ++i) last = viewer.NextLayout();
  EXPECT_EQ(viewer.state.run, RunState::kPaused);
  EXPECT_EQ(viewer.state.commands, 5);
  EXPECT_EQ(last.pause, paused.pause + 2);
  EXPECT_GE(last.compensation - paused.compensation, 300'000'000);
  EXPECT_TRUE(java.StandsStill());
  viewer->Resume();
  EXPECT_TRUE(java.GoesOn());
  java.ExpectCleanExit();
}

TEST(Live, AViewerThatDiesLeavesTheJvmRunning) {
  LiveJvm java;
  for (const LayoutFilter filter :
       {LayoutFilter{.pause = true}, {.delay_millis = LayoutFilter::kMaxDelayMillis}}) {
    const pid_t child = fork();
    if (child == 0) {
      Viewer viewer(Only(kMajorEnd, filter));
      viewer.NextLayout();
      raise(SIGSTOP);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, WUNTRACED);
    EXPECT_TRUE(WIFSTOPPED(status));
    EXPECT_TRUE(java.StandsStill());
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    EXPECT_TRUE(java.GoesOn());
  }
  java.ExpectCleanExit();
}

TEST(Live, SigtermEndsAPausedJvm) {
  LiveJvm java;
  Viewer viewer(Only(kMajorStart, {.pause = true}));
  viewer.UntilPaused();
  EXPECT_TRUE(java.StandsStill());
  java.Signal(SIGTERM);
  EXPECT_EQ(viewer.End(), absl::UnavailableError("the JVM has exited"));
  EXPECT_EQ(java.Wait().exit_code, 128 + SIGTERM);
}

TEST(Live, ComesWithAnAttach) {
  Process java(JavaCommand(kBusyRounds, kSmallSerialHeap));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  Process attach(
      StartrailCommand({"attach", std::to_string(java.pid()), "-o", "t.trail", "--spec", "heap",
                        "--duration", "1h", "--option", "listen=unix:" + SocketPath()}));
  ASSERT_TRUE(attach.WaitUntil([] { return Refusal(SocketPath()).empty(); }));
  Viewer viewer({.token = "", .pause = true});
  const HeapLayout paused = viewer.UntilPaused();
  attach.Signal(SIGKILL);
  EXPECT_EQ(viewer.End(), absl::UnavailableError("the agent has detached from the JVM"));
  EXPECT_TRUE(java.WaitUntil([] {
    return RunProcess(StartrailCommand({"check", "t.trail"})).exit_code == 0;
  }));
  EXPECT_EQ(std::ranges::count(LayoutsOf(ScratchFolder() + "/t.trail"), paused), 1);
  EXPECT_FALSE(std::filesystem::exists(SocketPath()));
  EXPECT_EQ(java.Wait().exit_code, 0);
}

TEST(LiveFilters, LeaveOutEventsAndStillCountThem) {
  LiveJvm java;
  Viewer viewer(Only(kMajorEnd, {.period = 3}));
  for (uint64_t i = 1; i <= 3; ++i) {
    EXPECT_EQ(viewer.NextLayout().event, kMajorEnd);
    EXPECT_EQ(viewer.state.counts[Index(kMajorEnd)], 3 * i);
    EXPECT_EQ(viewer.state.counts[Index(kMajorStart)], 3 * i);
    EXPECT_GE(viewer.state.counts[Index(kMinorEnd)], 3 * i - 1);
  }
  const LayoutFilters filters = Only(kMinorStart, {.pause = true}).filters;
  EXPECT_TRUE(viewer->SetFilters(filters).ok());
  const HeapLayout first = viewer.UntilPaused();
  EXPECT_EQ(first.event, kMinorStart);
  EXPECT_GT(Total(first, "Eden used"), 0.9 * Total(first, "Eden capacity"));
  EXPECT_TRUE(viewer.state.filters == filters);
  EXPECT_TRUE(java.StandsStill());
  viewer->Resume();
  EXPECT_GT(viewer.UntilPaused().pause, first.pause);
  EXPECT_FALSE(viewer->SetFilters(Only(kMinorEnd, {.period = 0}).filters).ok());

  // The next viewer starts afresh, and is the way out if this one hangs.
  Viewer next;
  EXPECT_EQ(viewer.End(), absl::UnavailableError("another viewer has connected to the JVM"));
  EXPECT_EQ(next.NextLayout().event, kConnect);
  const LayoutFilters defaults{};
  EXPECT_TRUE(next.state.filters == defaults);
  EXPECT_TRUE(java.GoesOn());
  java.ExpectCleanExit();
}

TEST(LiveFilters, ADelayCountsAsCompensationAndCanBeCutShort) {
  LiveJvm java;
  Viewer viewer(Only(kMajorEnd, {.delay_millis = 200}));
  const HeapLayout first = viewer.NextLayout();
  EXPECT_GE(viewer.NextLayout().compensation - first.compensation, 200'000'000);
  EXPECT_TRUE(viewer->SetFilters(Only(kMajorEnd, {.delay_millis = 3'600'000}).filters).ok());
  while (viewer.state.commands == 0) viewer.NextUpdate();
  EXPECT_TRUE(java.WaitUntil([&] { return java.StandsStill(); }));
  EXPECT_TRUE(viewer->SetFilters({}).ok());
  EXPECT_TRUE(java.GoesOn());
  java.ExpectCleanExit();
}

// With 32,768 regions a snapshot has some 100 kB, so 40 rounds are more than the agent keeps.
TEST(LiveFilters, AStalledViewerLosesSnapshotsAndHoldsUpNothing) {
  LiveJvm java("HeapRounds 0", {"-XX:+UseG1GC", "-Xms16m", "-Xmx32g", "-XX:G1HeapRegionSize=1m"});
  Viewer viewer;
  EXPECT_TRUE(java.GoesOn(40));
  uint64_t received = 0;
  while (viewer.state.dropped == 0) received += viewer.NextUpdate().snapshot.empty() ? 0 : 1;
  uint64_t events = 0;
  for (const uint64_t count : viewer.state.counts) events += count;
  EXPECT_EQ(received + viewer.state.dropped, events);
  EXPECT_TRUE(java.GoesOn(10));
  java.ExpectCleanExit();
}

TEST(LiveFilters, DisconnectEndsAReceiveOnAnotherThread) {
  LiveJvm java("HeapRounds");
  Viewer viewer;
  viewer.NextLayout();
  EXPECT_TRUE(absl::IsDeadlineExceeded(viewer->Receive(std::chrono::milliseconds(20)).status()));
  std::thread receiver([&] { EXPECT_TRUE(absl::IsCancelled(viewer->Receive().status())); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  viewer->Disconnect();
  receiver.join();
}

}  // namespace
}  // namespace startrail
