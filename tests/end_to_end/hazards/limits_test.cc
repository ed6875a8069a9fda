// A program that fits the JVM's limits untraced fits them traced.
#include <sstream>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

std::string DeepStacks() {
  return "DeepStacks " + BuildPath("tests/end_to_end/native/libnative_calls.so ");
}

// The deepest that the program gets untraced, where C2 has had time to make its frames small.
std::string Depths(const std::string& stack_size) {
  const Outcome untraced =
      RunProcess(JavaCommand(DeepStacks() + "measure", {stack_size, "-Xbatch"}));
  EXPECT_EQ(Occurrences(untraced.out, " "), 12) << untraced.out << untraced.err;
  return untraced.out;
}

void ExpectReaches(const std::string& depths, const std::string& options, const Argv& flags) {
  const TracedRun run = TraceJava(DeepStacks() + depths, options, flags);
  EXPECT_EQ(run.out, "ok\n") << options << " " << flags.back() << ": " << depths;
}

TEST(Stacks, HoldWhatTheyHoldUntraced) {
  const std::string depths = Depths("-Xss1m");
  const TracedRun run = TraceJava(DeepStacks() + depths, "spec=bytecode");
  EXPECT_EQ(run.out, "ok\n") << depths;
  run.Tool("check");
  EXPECT_THAT(run.Tool("info"), HasSubstr("  ThreadStackSize "));
}

TEST(Stacks, HoldWhatTheyHoldUntracedInEveryTier) {
  const std::string depths = Depths("-Xss400k");
  const std::string everything =
      WriteScratchFile("all.sj", "use all; scope { include class DeepStacks; }");
  for (const std::string& spec : {std::string("metrics"), everything}) {
    for (const char* tier : {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=3",
                             "-XX:-TieredCompilation"}) {
      ExpectReaches(depths, "spec=" + spec, {"-Xss400k", "-Xbatch", tier});
    }
  }
}

TEST(Stacks, StillOverflowOnEveryKindOfThread) {
  const TracedRun run = TraceJava(DeepStacks() + "measure", "spec=calls", {"-Xss256k"});
  EXPECT_EQ(run.exit_code, 0) << run.out;
  EXPECT_EQ(Occurrences(run.out, " "), 12) << run.out;
}

TEST(Stacks, MayOverflowJustAfterALockIsTaken) {
  const TracedRun run = TraceJava("OverflowAtLock", "spec=bytecode", {"-Xint"});
  uint64_t before = 0;
  uint64_t inside = 0;
  std::istringstream(run.out) >> before >> inside;
  ASSERT_GT(before, inside) << run.out << run.err;
  const Counts counts = run.CountsOf("OverflowAtLock");
  EXPECT_EQ(Sum(counts, "* recurse * monitorenter"), before);
  EXPECT_EQ(Sum(counts, "* recurse * invokestatic"), inside);
  EXPECT_EQ(Sum(counts, "* recurse * monitorexit"), before);
  EXPECT_THAT(run.Tool("check"), testing::Not(HasSubstr("no handler")));
}

// Untraced, C2's frames fill less than half a region. Traced, C1's fill more.
TEST(Stacks, LetAVirtualThreadParkAsDeepAsUntraced) {
  STARTRAIL_NEEDS_JDK(21);
  Argv flags = {"-XX:+UseG1GC", "-XX:G1HeapRegionSize=1m", "-Xbatch"};
  const std::string expected = "18000\n";
  ASSERT_EQ(RunProcess(JavaCommand("VirtualDeepPark", flags)).out, expected);
  flags.push_back("-XX:TieredStopAtLevel=3");
  for (const std::string preset : {"calls", "metrics"}) {
    const TracedRun run = TraceJava("VirtualDeepPark", "spec=" + preset, flags);
    EXPECT_EQ(run.out + run.err, expected) << preset;
    run.Tool("check");
    EXPECT_EQ(Sum(run.CountsOf("VirtualDeepPark", "method"), "* down *"), 300 * 101 + 3 * 6001);
  }
}

TEST(Memory, MetaspaceAndCodeCacheThatSufficeUntraced) {
  uint64_t metaspace = 0;
  uint64_t code = 0;
  std::istringstream(
      RunProcess(JavaCommand("SmallLimits", {"-XX:ReservedCodeCacheSize=32m"})).out) >>
      metaspace >> code;
  const Argv limits = {"-XX:MaxMetaspaceSize=" + std::to_string(metaspace / 1024 + 2048) + "k",
                       "-XX:ReservedCodeCacheSize=" + std::to_string(code / 1024 + 2560) + "k"};
  const Outcome untraced = RunProcess(JavaCommand("SmallLimits", limits));
  ASSERT_EQ(LinesOf(untraced.out + untraced.err).size(), 1) << untraced.out << untraced.err;
  const TracedRun run = TraceJava("SmallLimits", "spec=metrics", limits);
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(LinesOf(run.out + run.err).size(), 1) << run.out << run.err;
  const std::string info = run.Tool("info");
  EXPECT_THAT(info, HasSubstr("  MaxMetaspaceSize "));
  EXPECT_THAT(info, HasSubstr("  ReservedCodeCacheSize "));
}

}  // namespace
}  // namespace startrail
