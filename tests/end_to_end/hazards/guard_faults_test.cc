// An unchecked probe faults once a lap. No other fault may go astray, and no word be lost.
#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string OwnHandler() { return BuildPath("tests/end_to_end/native/libown_handler.so"); }

std::string Scoped(const std::string& classes) {
  return "spec=" +
         WriteScratchFile("app.sj", "use bytecode; scope { include class " + classes + "; }");
}

TracedRun TraceOwnFaults(const Argv& flags, const std::string& preload = "",
                         const std::string& arguments = "") {
  Argv command = {"env", "LD_PRELOAD=" + preload};
  Argv all_flags = flags;
  all_flags.push_back(AgentFlag(Scoped("OwnFaults*") + ",out=t.trail"));
  for (const std::string& word : JavaCommand("OwnFaults " + OwnHandler() + arguments, all_flags))
    command.push_back(word);
  return {RunProcess(command), "t.trail"};
}

void ExpectEachFaultWhereItBelongs(const TracedRun& run, bool checked = false) {
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.out, "nulls 5 overflows 5 own 5\n") << run.err;
  EXPECT_EQ(Sum(run.CountsOf("OwnFaults"), "OwnFaults read * getfield"), 5'000'000);
  EXPECT_EQ(Occurrences(run.Tool("info"), "checked: "), checked ? 1 : 0);
}

TEST(GuardFaults, BesideAHandlerThatIsSetLater) {
  ExpectEachFaultWhereItBelongs(TraceOwnFaults({}));
}

TEST(GuardFaults, BesideTheHandlerOfAnEarlierAgent) {
  ExpectEachFaultWhereItBelongs(TraceOwnFaults({"-agentpath:" + OwnHandler()}));
}

TEST(GuardFaults, BesideAHandlerFromBeforeTheJvm) {
  ExpectEachFaultWhereItBelongs(TraceOwnFaults({}, OwnHandler()));
}

TEST(GuardFaults, UnderLibjsig) {
  const std::filesystem::path jsig = JdkTool("../lib/libjsig.so");
  ASSERT_TRUE(std::filesystem::exists(jsig)) << jsig;
  ExpectEachFaultWhereItBelongs(TraceOwnFaults({}, jsig));
}

TEST(GuardFaults, InEveryTier) {
  for (const char* tier : {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"}) {
    SCOPED_TRACE(tier);
    ExpectEachFaultWhereItBelongs(TraceOwnFaults({tier}));
  }
}

TEST(GuardFaults, AreNotUsedWhereALibraryMaySkipOurHandler) {
  ExpectEachFaultWhereItBelongs(TraceOwnFaults({"-XX:+AllowUserSignalHandlers"}), true);
}

TEST(GuardFaults, LeaveACrashToTheJvm) {
  const TracedRun run =
      TraceOwnFaults({"-XX:ErrorFile=hs_err.log", "-XX:-CreateCoredumpOnCrash"}, "", " crash");
  EXPECT_NE(run.exit_code, 0);
  EXPECT_THAT(ReadFile(ScratchFolder() + "/hs_err.log"),
              AllOf(HasSubstr("SIGSEGV (0xb)"), HasSubstr("# C  [libown_handler.so"),
                    HasSubstr("OwnFaults.main")));
}

void ExpectCrowd(const TracedRun& run, uint64_t threads) {
  EXPECT_EQ(run.exit_code, 0) << run.err;
  run.Tool("check");
  const Counts calls = run.CountsOf("GrowingCrowd", "method");
  EXPECT_EQ(Sum(calls, "* onMain *"), threads * 50'000);
  EXPECT_EQ(Sum(calls, "* inCrowd *"), threads * 40'000);
}

TEST(CheckedProbes, TakeOverWhenThereAreTooManyThreadsForRings) {
  const TracedRun few = TraceJava("GrowingCrowd 200", "spec=bytecode");
  ExpectCrowd(few, 200);
  EXPECT_THAT(few.Tool("info"), Not(HasSubstr("checked: ")));
  const TracedRun many = TraceJava("GrowingCrowd 600", "spec=bytecode");
  ExpectCrowd(many, 600);
  EXPECT_THAT(many.Tool("info"), HasSubstr("checked: more than 256 threads at once"));
}

TEST(CheckedProbes, CanBeAskedFor) {
  const TracedRun run = TraceJava("GrowingCrowd 20", "spec=metrics,checked");
  ExpectCrowd(run, 20);
  EXPECT_THAT(run.Tool("info"), HasSubstr("checked: asked for"));
}

}  // namespace
}  // namespace startrail
