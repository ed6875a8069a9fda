// Each folder beside this file holds what a released version wrote, and never changes. Its
// run.trail is of `Profiled 10`. The browser's tests open its layout.
#include <filesystem>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

class Released : public testing::TestWithParam<const char*> {
  // A copy, since a later version may migrate a database.
  void SetUp() override {
    std::filesystem::copy(SourcePath("tests/compatibility/") + GetParam(), ScratchFolder(),
                          std::filesystem::copy_options::recursive);
  }
};

// A later version may print more lines, such as those of new metrics.
TEST_P(Released, FilesGiveTheResultsThatTheyGaveThen) {
  int commands = 0;
  for (const std::string& line : LinesOf(ReadFile(ScratchFolder() + "/commands.txt"))) {
    if (line.starts_with('#')) continue;
    const std::string name = line.substr(0, line.find(':'));
    std::istringstream words(line.substr(name.size() + 1));
    const Outcome now =
        RunProcess(StartrailCommand({std::istream_iterator<std::string>(words), {}}));
    EXPECT_EQ(now.exit_code, 0) << line << "\n" << now.err;
    std::istringstream printed(now.out);
    const auto then = LinesOf(ReadFile(ScratchFolder() + "/expected/" + name + ".txt"));
    ASSERT_FALSE(then.empty()) << name;
    for (const std::string& wanted : then) {
      std::string next;
      while (std::getline(printed, next) && next != wanted) {
      }
      ASSERT_EQ(next, wanted) << line;
    }
    ++commands;
  }
  EXPECT_GT(commands, 0);
}

TEST_P(Released, TraceHasTheCallsThatFollowFromTheSource) {
  Counts calls = TracedRun{{}, "run.trail"}.CountsOf("Profiled", "method");
  EXPECT_EQ(calls["Profiled leaf (I)I"], 11);
  EXPECT_EQ(calls["Profiled down (I)I"], 6);
  EXPECT_EQ(calls["Profiled$Square area ()I"], 3);
}

TEST_P(Released, SpecStillRecordsTheSameRun) {
  const TracedRun now = TraceJava("Profiled 10", "spec=run.sj");
  EXPECT_EQ(now.CountsOf("Profiled"), (TracedRun{{}, "run.trail"}.CountsOf("Profiled")));
}

INSTANTIATE_TEST_SUITE_P(, Released, testing::Values("v1"),
                         [](const auto& version) { return version.param; });

}  // namespace
}  // namespace startrail
