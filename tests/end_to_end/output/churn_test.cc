// Parts stop repeating the threads that have ended and the classes that are unloaded.
#include <filesystem>
#include <set>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

TEST(Churn, LatePartsAreSoundAloneAndForgetWhatIsGone) {
  const std::string spec =
      WriteScratchFile("churn.sj", "use metrics; scope { include class Churn*; }");
  // A part still has those of the last second, and up to some 2,000 that wait to be forgotten.
  const Outcome run = RunProcess(
      JavaCommand("Churn 8 6000", {AgentFlag("spec=" + spec + ",split=64k,out=t.trail")}));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const uint64_t guests = std::stoull(run.out);
  const TracedRun whole{run, "t.trail"};
  whole.Tool("check");
  EXPECT_EQ(whole.CountsOf("Churn", "method")["Churn$Guest steps (I)I"], 10 * guests);

  std::set<std::string> parts;
  for (const auto& file : std::filesystem::directory_iterator(ScratchFolder())) {
    if (file.path().extension() == ".trail") parts.insert(file.path());
  }
  const TracedRun last{run, *parts.rbegin()};
  last.Tool("check", {"--only"});
  // A thread can have several records, so this counts the ids, which come first.
  const auto distinct = [&](const Argv& arguments) {
    std::istringstream lines(last.Tool("print", arguments));
    std::set<std::string> ids;
    for (std::string line; std::getline(lines, line);) {
      ids.insert(line.substr(0, line.find(' ', line.find('='))));
    }
    return ids.size();
  };
  const auto some_but_not_most = testing::AllOf(testing::Gt(8), testing::Lt(guests * 3 / 4));
  EXPECT_THAT(distinct({"--only", "--all", "--event", "Thread"}), some_but_not_most);
  EXPECT_THAT(distinct({"--only", "--all", "--event", "ClassFile", "--class", "Churn$Guest"}),
              some_but_not_most);
}

TEST(Churn, AThreadThatWaitsForItsOwnMonitorAsItEndsLeavesNoLog) {
  constexpr uint64_t kThreads = 10'000;
  const std::string spec = WriteScratchFile(
      "late.sj", "event MonitorContendedEnter {} event MonitorContendedEntered {}");
  const Outcome run = RunProcess(JavaCommand("BlockedExits " + std::to_string(kThreads),
                                             {AgentFlag("spec=" + spec + ",out=t.trail")}));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const TracedRun traced{run, "t.trail"};
  traced.Tool("check");
  const auto number = [info = traced.Tool("info")](const std::string& label) {
    std::string line = info.substr(info.find(label) + label.size());
    std::erase(line, ',');
    return std::stoull(line);
  };
  EXPECT_GE(number("MonitorContendedEnter "), kThreads);
  EXPECT_GE(number("MonitorContendedEntered "), kThreads);
  // The writer's queue holds 2 MiB, and an empty log takes over 500 bytes.
  EXPECT_LT(number("peak buffer memory"), 400 * kThreads);
}

}  // namespace
}  // namespace startrail
