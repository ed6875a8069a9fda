// --thread finds a thread by any name that it has had.
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

TEST(ThreadNames, ThatPassAreRecorded) {
  const std::string spec =
      WriteScratchFile("app.sj", "use calls; scope { include class RenamedThreads; }");
  const TracedRun run = TraceJava("RenamedThreads", "spec=" + spec);
  const auto calls_on = [&](const std::string& thread) {
    return Occurrences(run.Tool("print", {"--event", "MethodEntry", "--method",
                                          "RenamedThreads.work", "--thread", thread}),
                       "\n");
  };
  EXPECT_EQ(calls_on("first"), 1);
  EXPECT_EQ(calls_on("by-itself"), 1);
  EXPECT_EQ(calls_on("by-another"), 10);
  if (JdkRelease() >= 21) {
    EXPECT_EQ(calls_on("while-virtual"), 100);
  }
}

TEST(ThreadNames, TheLastIsRecordedWithoutProbes) {
  const std::string spec = WriteScratchFile("ends.sj", "event ThreadEnd { recorded: yes; }");
  const TracedRun run = TraceJava("RenamedThreads", "spec=" + spec);
  EXPECT_EQ(Occurrences(run.Tool("print", {"--event", "ThreadEnd", "--thread", "*-done"}), "\n"),
            2);
}

}  // namespace
}  // namespace startrail
