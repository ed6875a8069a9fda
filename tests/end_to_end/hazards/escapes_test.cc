// Code that the JVM compiles early, loads in silence or calls on its own terms is counted too.

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

TEST(Escapes, IntrinsicsCompiledWhileModulesLoad) {
  const TracedRun run = TraceJava("EarlyIntrinsics", "spec=bytecode", {"--add-modules=ALL-SYSTEM"});
  run.Tool("check");
  const Counts entries = run.CountsOf("", "method");
  EXPECT_GE(Sum(entries, "java.lang.StringLatin1 equals *"), 100'000);
  if (JdkRelease() >= 21) {
    EXPECT_GE(Sum(entries, "jdk.internal.util.Preconditions checkIndex (II*"), 100'000);
  }
}

TEST(Escapes, ClassesThatLoadWhileAVirtualThreadActsAsItsCarrier) {
  STARTRAIL_NEEDS_JDK(21);
  const TracedRun run = TraceJava("SleepFirst", "spec=bytecode");
  run.Tool("check");
  EXPECT_EQ(Occurrences(run.Tool("print", {"--event", "MethodEntry", "--thread", "scheduled",
                                           "--method", "java.util.concurrent.FutureTask.run"}),
                        "\n"),
            1000);
  EXPECT_THAT(run.Tool("info"), Not(HasSubstr("unseen")));
}

// A debugger must not stop there, so those classes do load in silence.
TEST(Escapes, ClassesThatLoadedInSilenceAreNamed) {
  if (JdkRelease() < 21 || JdkRelease() > 23) GTEST_SKIP() << "this JDK hides no class";
  const TracedRun run = TraceJava(
      "SleepFirst", "spec=bytecode",
      {"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"});
  EXPECT_THAT(run.Tool("info", {"--all"}),
              HasSubstr("java.util.concurrent.FutureTask: the JVM defined it without"));
}

TEST(Escapes, OpaqueMethodsThroughReflectionAndHandles) {
  const Argv flags = {"--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xbatch"};
  for (const auto& [preset, rounds] : Counts{{"alloc", 8000}, {"metrics", 8000}, {"all", 40}}) {
    SCOPED_TRACE(preset);
    const TracedRun run =
        TraceJava("IndirectCalls " + std::to_string(rounds), "spec=" + preset, flags);
    ASSERT_EQ(run.err, "");
    run.Tool("check");
    EXPECT_THAT(run.Tool("counts", {"--by", "allocation"}),
                HasSubstr("\nIndirectCalls$Sheep\t" + std::to_string(2 * rounds + 1) + "\t"));
    if (preset == "alloc") continue;
    EXPECT_EQ(Sum(run.CountsOf("java.lang.Math", "method"), "* tan *"), 2 * rounds);
    if (preset != "all") continue;
    const std::string hashed =
        run.Tool("print", {"--event", "MethodEntry2", "--method", "java.lang.Object.hashCode"});
    EXPECT_EQ(Occurrences(hashed, "IndirectCalls$Sheep"), 2 * rounds);
    EXPECT_EQ(Occurrences(hashed, "IndirectCalls$Own"), 0);
    EXPECT_THAT(run.Tool("print", {"--event", "VMObjectAlloc"}),
                Not(HasSubstr("IndirectCalls$Sheep size")));
  }
}

TEST(Escapes, AnAttachGivesVirtualThreadsTheirOwnWaits) {
  STARTRAIL_NEEDS_JDK(24);
  Process java(JavaCommand("VirtualContention"));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  const Outcome attach =
      RunProcess(StartrailCommand({"attach", std::to_string(java.pid()), "-o", "run.trail",
                                   "--spec", "locks", "--duration", "2s"}));
  ASSERT_EQ(attach.exit_code, 0) << attach.err;
  const TracedRun run{java.Wait(), "run.trail"};
  run.Tool("check");
  // Each waits again only once it has got the lock, whichever carriers it has meanwhile.
  for (int worker = 0; worker < 8; ++worker) {
    std::string steps;
    for (const std::string& line :
         LinesOf(run.Tool("print", {"--event", "MonitorContendedEnter*", "--thread",
                                    "worker-" + std::to_string(worker)}))) {
      steps += Occurrences(line, "Entered") != 0 ? ')' : '(';
    }
    EXPECT_THAT(steps, testing::MatchesRegex(R"(\)?(\(\))*\(?)"));
    EXPECT_NE(steps, "");
  }
}

}  // namespace
}  // namespace startrail
