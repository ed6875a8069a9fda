// Class files that the JVM may refuse.
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

TEST(DamagedClasses, MeetTheSameFateAndAreReported) {
  const Outcome untraced = RunProcess(JavaCommand("DamagedClasses"));
  for (const char* fate : {"linked", "ClassFormatError", "VerifyError"}) {
    EXPECT_GT(Occurrences(untraced.out, fate), 20) << fate;
  }
  const TracedRun run = TraceJava("DamagedClasses");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run.out, untraced.out);
  run.Tool("check");
  EXPECT_THAT(run.Tool("info", {"--all"}),
              testing::AllOf(testing::HasSubstr("the class file is cut short"),
                             testing::HasSubstr("does not verify")));
}

}  // namespace
}  // namespace startrail
