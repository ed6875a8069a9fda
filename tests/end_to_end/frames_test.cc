// The agent reads frames and classes itself, so that HotSpot makes no JNI ids that it would leak.
#include <cstdint>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/sanitizer.h"

namespace startrail {
namespace {

std::string TestAgent(const std::string& name) {
  return "-agentpath:" + BuildPath("tests/end_to_end/native/lib" + name + ".so");
}

class OwnFrames : public testing::Test {
  void SetUp() override {
#if !defined(__x86_64__)
    GTEST_SKIP() << "frames are read on x86-64 only";
#endif
    const int release = JdkRelease();
    if (release != 11 && release != 17 && (release < 20 || release > 25)) {
      GTEST_SKIP() << "frames are not read on this JDK";
    }
  }
};

void ExpectFramesEqualJvmti(const std::string& program, Argv flags) {
  flags.push_back(TestAgent("frame_oracle"));
  const Outcome run = RunProcess(JavaCommand(program, flags));
  ASSERT_EQ(run.exit_code, 0) << run.out << run.err;
  std::istringstream findings(ReadFile(ScratchFolder() + "/frames.txt"));
  uint64_t unread = 0;
  uint64_t agreed = 0;
  std::string difference;
  std::getline(findings >> unread >> agreed >> std::ws, difference);
  EXPECT_EQ(difference, "");
  EXPECT_GT(agreed, 1000);
  EXPECT_LT(unread, agreed / 20);
}

TEST_F(OwnFrames, EqualJvmtiUnderBothCompilers) {
  ExpectFramesEqualJvmti("Workload xalan 1 20", {"-XX:CompileThresholdScaling=0.05"});
}

TEST_F(OwnFrames, EqualJvmtiWhileTheCollectorMovesClasses) {
  STARTRAIL_NEEDS_ZGC();
  STARTRAIL_NEEDS_JDK(17);
  ExpectFramesEqualJvmti("Churn 0 800", {"-XX:+UseZGC", "-XX:ZCollectionInterval=0.01", "-Xmx64m"});
}

TEST_F(OwnFrames, EqualJvmtiOnVirtualThreads) {
  STARTRAIL_NEEDS_JDK(21);
  ExpectFramesEqualJvmti(SourcePath("tests/end_to_end/programs/java21/VirtualThreadSwarm.java"),
                         {});
}

// Whether each class in Interruptions has ids after a run with these options.
std::string Census(const std::string& options, Argv flags) {
  flags.push_back(TestAgent("method_id_census"));
  const TracedRun run = TraceJava("Interruptions", options, flags);
  EXPECT_EQ(run.out, "/ by zero\n") << run.err;
  run.Tool("check");
  std::istringstream lines(ReadFile(ScratchFolder() + "/ids.txt"));
  std::string census;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("LInterruptions$")) census += line.back();
  }
  return census;
}

TEST_F(OwnFrames, LeaveNoJniIdsBehind) {
  const std::string spec =
      "spec=" + WriteScratchFile("ids.sj",
                                 "use metrics; use locks; use lifetimes;"
                                 "event VMObjectAlloc { recorded: yes; *: yes; }");
  EXPECT_EQ(Census(spec, {}), "00000");
  // JVMTI names a method in each step, so the census must see those.
  EXPECT_EQ(Census("spec=calls,engine=step", {}), "11111");
}

}  // namespace
}  // namespace startrail
