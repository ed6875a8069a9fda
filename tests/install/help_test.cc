// --help, the manual page and shell completion.
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

// No process can have that id.
Outcome WithStartrail(const std::string& script) {
  return RunProcess({"env", "HOME=" + ScratchFolder(), "pid=2000000000", "bash", "-c",
                     "PATH=" + BuildPath(":") + JdkTool(":") + "$PATH; " + script});
}

// What bash offers at the end of these words.
std::string Offers(const std::string& words) {
  return WithStartrail("source <(startrail completion); COMP_WORDS=(startrail " + words +
                       "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _startrail;"
                       "echo \"${COMPREPLY[@]}\"")
      .out;
}

// Those in groups too, such as "export dot".
std::vector<std::string> AllCommands() {
  std::vector<std::string> all;
  std::istringstream commands(Offers("''"));
  for (std::string command; commands >> command;) {
    all.push_back(command);
    std::istringstream members(Offers(command + " ''"));
    for (std::string member; members >> member;) all.push_back(command + " " += member);
  }
  return all;
}

TEST(Help, GivesEveryCommandExamplesThatItAccepts) {
  const std::vector<std::string> commands = AllCommands();
  ASSERT_THAT(commands, testing::IsSupersetOf({"run", "db", "export dot", "report flat"}));
  for (const std::string& command : commands) {
    int examples = 0;
    for (const std::string& line : LinesOf(WithStartrail("startrail " + command + " --help").out)) {
      if (!absl::StartsWith(line, "  startrail " + command)) continue;
      ++examples;
      // The files that they name are missing, which is a failure but no wrong usage.
      const Outcome tried =
          WithStartrail("cd \"$(mktemp -d -p .)\"; mkdir -p src/main/java;" + line);
      EXPECT_THAT(tried.exit_code, testing::AnyOf(0, 1)) << line << "\n" << tried.err;
    }
    EXPECT_GT(examples, 0) << command;
  }
}

TEST(Help, GivesTheVersion) {
  EXPECT_EQ(WithStartrail("startrail --version").out, "startrail " STARTRAIL_VERSION "\n");
}

TEST(Completion, OffersCommandsOptionsAndChoices) {
  EXPECT_EQ(Offers("met"), "metrics\n");
  EXPECT_EQ(Offers("export p"), "perfetto pprof\n");
  EXPECT_EQ(Offers("export dot t --max-n"), "--max-nodes\n");
  EXPECT_EQ(Offers("counts t --by ''"), "instruction method allocation\n");
  EXPECT_EQ(Offers("run --spec l"), "lifetimes locks\n");
  EXPECT_EQ(Offers("run -- java --"), "\n");
}

TEST(Manual, IsTypesetWithoutWarningsAndHasEveryCommand) {
  const Outcome page = WithStartrail("startrail manual | groff -man -ww -Tascii -P-cbou -rLL=200n");
  EXPECT_EQ(page.err, "");
  for (const std::string& command : AllCommands()) {
    EXPECT_THAT(page.out, HasSubstr("startrail " + command + " "));
  }
  EXPECT_THAT(page.out, HasSubstr("--by instruction|method|allocation"));
}

}  // namespace
}  // namespace startrail
