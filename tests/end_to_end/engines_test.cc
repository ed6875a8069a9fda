// The step engine against the probe engine.
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

void ExpectEnginesAgree(const std::string& program) {
  const TracedRun probe = TraceJava(program, "spec=metrics,engine=probe");
  const TracedRun step = TraceJava(program, "spec=metrics,engine=step");
  EXPECT_EQ(step.out, probe.out);
  EXPECT_EQ(step.exit_code, probe.exit_code) << step.err;
  step.Tool("check");
  for (const char* by : {"instruction", "method"}) {
    EXPECT_TRUE(SameCounts(step.CountsOf(program, by), probe.CountsOf(program, by))) << by;
  }
}

TEST(EnginesAgree, WideInstructionsAndSwitches) { ExpectEnginesAgree("WideForms"); }
TEST(EnginesAgree, ThrowsInTheMiddleOfABlock) { ExpectEnginesAgree("MidBlockThrows"); }
TEST(EnginesAgree, ThrowingConstructors) { ExpectEnginesAgree("ThrowingConstructors"); }
TEST(EnginesAgree, RepeatedReturns) { ExpectEnginesAgree("TailReturns"); }

TEST(HelloWorld, RunsFourInstructionsStepByStep) {
  EXPECT_EQ(TraceJava("Hello", "engine=step").Metric("size.run.value"), "4");
}

}  // namespace
}  // namespace startrail
