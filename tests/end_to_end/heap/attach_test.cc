#include <csignal>

#include "tests/end_to_end/heap/tables.h"

namespace startrail {
namespace {

class RunningJvm : public Process {
 public:
  explicit RunningJvm(const std::string& program, const Argv& flags = {})
      : Process(JavaCommand(program, flags)) {
    EXPECT_TRUE(WaitForOutput("ready"));
  }

  Argv AttachCommand(Argv arguments) const {
    arguments.insert(arguments.begin(), {"attach", std::to_string(pid())});
    return StartrailCommand(arguments);
  }
  Outcome Attach(const Argv& arguments) const { return RunProcess(AttachCommand(arguments)); }

  void ExpectUndisturbed() {
    const Outcome java = Wait();
    EXPECT_EQ(java.exit_code, 0);
    EXPECT_TRUE(java.out.starts_with("ready\nhashes ")) << java.out;
    EXPECT_FALSE(Has(java.err, "startrail: ")) << java.err;
  }
};

TEST(Attach, DumpsAgainAndAgainBesideAnAgentFromTheStart) {
  RunningJvm java("HeapHolder", {AgentFlag("spec=metrics,out=first.trail")});
  EXPECT_EQ(java.Attach({"-o", "a, b.trail"}).exit_code, 0);
  const Outcome piped = java.Attach({"-o", "-", "--no-values"});
  EXPECT_EQ(piped.exit_code, 0) << piped.err;
  java.ExpectUndisturbed();
  for (const std::string& trace : {std::string("a, b.trail"), WriteScratchFile("p", piped.out)}) {
    EXPECT_EQ(CountOf(ByClass(Output({"heap", trace})), "HeapHolder$OnStack"), 1);
    Output({"check", trace});
  }
  Output({"check", "first.trail"});
}

TEST(Attach, RecordsWhatItCanAndNamesTheRest) {
  RunningJvm java("HeapHolder busy");
  Process attach(
      java.AttachCommand({"-o", "t.trail", "--duration", "1h", "--spec", "metrics", "--dump"}));
  ASSERT_TRUE(attach.WaitUntil([&] {
    return Events("t.trail", "GCFinish") > 2 &&
           Has(Startrail({"counts", "t.trail", "--by", "allocation"}).out, "HeapHolder$Churn");
  }));
  attach.Signal(SIGINT);
  const Outcome outcome = attach.Wait();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_TRUE(Has(outcome.err, "cannot get these") && Has(outcome.err, "InstructionStart"))
      << outcome.err;
  EXPECT_TRUE(Has(Output({"print", "t.trail", "--event", "ThreadStart"}), "short-lived"));
  EXPECT_EQ(Column(Output({"heap", "t.trail", "--list"}), 1), Row{"attach"});
  Output({"check", "t.trail"});

  // The first has given back what only one agent can have.
  EXPECT_EQ(java.Attach({"-o", "u.trail", "--duration", "50ms", "--spec", "alloc"}).exit_code, 0);
  java.ExpectUndisturbed();
}

TEST(Attach, EndsWhileThreadsAreInItsCallbacks) {
  RunningJvm java("AllocatingCrowd");
  for (int i = 0; i < 10; ++i) {
    const Outcome attach = java.Attach({"-o", "-", "--duration", "50ms", "--spec", "lifetimes"});
    ASSERT_EQ(attach.exit_code, 0) << attach.err;
  }
  const Outcome end = java.Wait();
  EXPECT_EQ(end.exit_code, 0) << end.out;
}

TEST(Attach, TheTraceIsWholeThoughEitherSideEnds) {
  RunningJvm java("HeapHolder busy");
  Process killed(java.AttachCommand({"-o", "killed.trail", "--duration", "1h"}));
  ASSERT_TRUE(killed.WaitUntil([] { return Events("killed.trail", "GCFinish") > 0; }));
  Process outlived(java.AttachCommand({"-o", "outlived.trail", "--duration", "1h"}));
  ASSERT_TRUE(outlived.WaitUntil([] { return Events("outlived.trail", "GCFinish") > 0; }));
  killed.Signal(SIGKILL);
  EXPECT_TRUE(java.WaitUntil([] { return Startrail({"check", "killed.trail"}).exit_code == 0; }));
  java.ExpectUndisturbed();
  EXPECT_TRUE(Has(outlived.Wait().err, "the JVM ended"));
  Output({"check", "outlived.trail"});
}

TEST(Attach, SeveralMayComeAtOnceWhileTheJvmStarts) {
  Process java(JavaCommand("HeapHolder"));
  const std::string pid = std::to_string(java.pid());
  ASSERT_TRUE(java.WaitUntil([&] { return ReadFile("/proc/" + pid + "/comm") == "java\n"; }));
  Process first(StartrailCommand({"attach", pid, "-o", "first.trail"}));
  Process second(StartrailCommand({"attach", pid, "-o", "second.trail"}));
  for (const Outcome& attach : {first.Wait(), second.Wait()}) {
    EXPECT_EQ(attach.exit_code, 0) << attach.err;
  }
  EXPECT_TRUE(java.Wait().out.starts_with("ready\nhashes "));
}

TEST(Attach, ErrorsReachItsUser) {
  RunningJvm java("HeapHolder");
  const Outcome spec = java.Attach({"--spec", "lokcs"});
  EXPECT_EQ(spec.exit_code, 1);
  EXPECT_TRUE(Has(spec.err, "locks")) << spec.err;
  EXPECT_TRUE(Has(java.Attach({"-o", "no/such/folder"}).err, "No such file"));
  EXPECT_EQ(java.Attach({"--duration", "soon"}).exit_code, 2);
  const Outcome full = java.Attach({"-o", "/dev/full"});
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_TRUE(Has(full.err, "No space left")) << full.err;
  EXPECT_EQ(java.Wait().exit_code, 0);
}

TEST(Attach, NeverSignalsWhatWouldTakeItBadly) {
  Process cat({"cat"});
  const Outcome refused = Startrail({"attach", std::to_string(cat.pid())});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_TRUE(Has(refused.err, "not a HotSpot JVM")) << refused.err;
  EXPECT_EQ(cat.Wait().exit_code, 0);

  // The flag is in a file, where the command line does not show it.
  RunningJvm closed("HeapHolder", {"@" + WriteScratchFile("flags", "-XX:+DisableAttachMechanism")});
  EXPECT_TRUE(Has(closed.Attach({}).err, "DisableAttachMechanism"));
  closed.ExpectUndisturbed();

  RunningJvm deaf("HeapHolder", {"-Xrs"});
  EXPECT_EQ(deaf.Attach({"-o", "t.trail"}).exit_code, 0);  // such a JVM listens from the start
  deaf.ExpectUndisturbed();
}

}  // namespace
}  // namespace startrail
