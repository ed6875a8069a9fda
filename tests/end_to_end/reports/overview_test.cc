// What `run` prints on a terminal.
#include <string>

#include "tests/end_to_end/reports/support.h"
#include "tests/end_to_end/reports/terminal.h"

namespace startrail {
namespace {

using testing::ContainsRegex;

// Gives all that is on the screen.
std::string RunOnTerminal(const std::string& program, int exit_code, const Argv& options = {}) {
  Terminal terminal;
  Argv argv = {"sh", "-c", R"(exec "$@" >"$0" 2>&1)", terminal.path(), BuildPath("startrail"),
               "run"};
  for (const Argv& words : {options, {"--"}, JavaCommand(program)})
    argv.insert(argv.end(), words.begin(), words.end());
  EXPECT_EQ(RunProcess(argv).exit_code, exit_code);
  return terminal.Text();
}

TEST(Overview, FitsAScreenAndNamesTheUsersCode) {
  const std::string screen = RunOnTerminal("CallCosts", 0);
  EXPECT_LE(Occurrences(screen, "\n"), 24) << screen;
  EXPECT_THAT(screen, ContainsRegex("594,000 .* 6,000 +CallCosts.sum\\(int\\)"));
  EXPECT_THAT(screen,
              ContainsRegex("108,000 .* 3,000 +CallCosts.allocate\\(int\\) CallCosts.java:"));
  EXPECT_THAT(screen, HasSubstr("startrail view"));
}

TEST(Overview, GivesWayToMetricsThatAreAskedFor) {
  EXPECT_EQ(RunOnTerminal("Hello", 0, {"--metric", "size.appRun.value"}), "Hello, World\r\n4\r\n");
}

TEST(Overview, LeavesTheErrorOfAJvmThatNeverReachedMainLast) {
  EXPECT_THAT(RunOnTerminal("NoSuchClass", 1),
              testing::EndsWith("ClassNotFoundException: NoSuchClass\r\n"));
}

}  // namespace
}  // namespace startrail
