// Methods that can have no probes: native ones, and those that the JVM replaces.
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

std::string NativeCalls() {
  return "NativeCalls " + BuildPath("tests/end_to_end/native/libnative_calls.so");
}

void ExpectNativeEntries(const TracedRun& run) {
  // 10, 51 and 20, and each time 3 more from the eighth.
  EXPECT_EQ(run.out, "thrown through\ncallbacks 90\nwrong 0\n") << run.err;
  run.Tool("check");
  const Counts entries = run.CountsOf("NativeCalls", "method");
  EXPECT_EQ(Sum(entries, "* callBack *"), 90);
  EXPECT_EQ(Sum(entries, "* repeat (I)V"), 5);
  EXPECT_EQ(Sum(entries, "* repeatOnAttachedThread *"), 1);
  EXPECT_EQ(Sum(entries, "* add *"), 20'000);
  const std::string exits =
      run.Tool("print", {"--event", "MethodExit", "--method", "NativeCalls.repeat"});
  EXPECT_EQ(Occurrences(exits, "=true"), 1) << exits;
}

TEST(NativeCode, CallsBothWaysAreTraced) {
  const TracedRun run = TraceJava(NativeCalls(), "spec=metrics", {"-Xcheck:jni"});
  ExpectNativeEntries(run);
  EXPECT_TRUE(SameCounts(run.CountsOf("NativeCalls"), OracleCounts(NativeCalls(), "NativeCalls")));
  const std::string attached =
      run.Tool("print", {"--event", "MethodEntry", "--thread", "attached"});
  EXPECT_EQ(Occurrences(attached, "NativeCalls.callBack"), 23);
}

TEST(NativeCode, HasEntriesInTheStepEngine) {
  ExpectNativeEntries(TraceJava(NativeCalls(), "spec=calls,engine=step"));
}

TEST(NativeCode, TakesItsLockAndNamesItsReceiver) {
  const std::string spec = "use all; scope { include class NativeCalls; }";
  const TracedRun run = TraceJava(NativeCalls(), "spec=" + WriteScratchFile("all.sj", spec));
  ExpectNativeEntries(run);
  for (const char* event : {"MonitorEnter", "MonitorExit", "MethodEntry2"}) {
    const std::string lines = run.Tool("print", {"--event", event, "--method", "NativeCalls.add"});
    EXPECT_EQ(Occurrences(lines, ":NativeCalls.add("), 20'000) << event;
    EXPECT_EQ(Occurrences(lines, ":NativeCalls ") + Occurrences(lines, ":NativeCalls\n"), 20'000);
  }
}

// Exceptions call some of these methods too, so only the program's own classes have probes.
void ExpectOpaqueCalls(const std::string& events, uint64_t rounds) {
  const std::string spec = events + R"(
      window { during: call 1 of OpaqueCalls.measured; }
      scope {
        include class OpaqueCalls*; include class java.lang.Math; include class java.lang.ref.*Reference;
        include class java.lang.Object; include method java.lang.System.arraycopy;
        include method java.lang.Thread.currentThread; include thread main;
      })";
  const TracedRun run = TraceJava("OpaqueCalls " + std::to_string(rounds),
                                  "spec=" + WriteScratchFile("spec.sj", spec), {"-Xbatch"});
  ASSERT_EQ(run.err, "");
  run.Tool("check");
  const Counts entries = run.CountsOf("java.lang.", "method");
  const uint64_t failures = rounds / 100;
  for (const auto& [method, calls] : Counts{{"Math sin", rounds},
                                            {"Math log", rounds},
                                            {"Object hashCode", 3 * rounds},
                                            {"ref.Reference get", 2 * rounds},
                                            {"ref.SoftReference get", rounds},
                                            {"Object clone", 2 * rounds},
                                            {"System arraycopy", rounds + failures},
                                            {"Thread currentThread", rounds},
                                            {"Object getClass", rounds},
                                            {"Object notify", failures}}) {
    EXPECT_EQ(Sum(entries, "java.lang." + method + " *"), calls) << method;
  }
  const std::string exits =
      run.Tool("print", {"--event", "MethodExit", "--method", "java.lang.System.arraycopy"});
  EXPECT_EQ(Occurrences(exits, "=true"), failures);
}

TEST(OpaqueMethods, ShowAsCallsAmongInstructions) { ExpectOpaqueCalls("use metrics;", 20'000); }
TEST(OpaqueMethods, ShowAsCallsAmongCalls) { ExpectOpaqueCalls("use calls;", 20'000); }
TEST(OpaqueMethods, ShowAsCallsWithEveryEvent) { ExpectOpaqueCalls("use all;", 500); }

}  // namespace
}  // namespace startrail
