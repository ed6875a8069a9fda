// Parts stop repeating the threads that have ended and the classes that are unloaded.
#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

TEST(Churn, LatePartsAreSoundAloneAndForgetWhatIsGone) {
  const std::string spec =
      WriteScratchFile("churn.sj", "use metrics; scope { include class Churn*; }");
  const Outcome run =
      RunProcess(JavaCommand("Churn 8", {AgentFlag("spec=" + spec + ",split=64k,out=t.trail")}));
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
  const auto lines = [&](const Argv& arguments) {
    return static_cast<uint64_t>(std::ranges::count(last.Tool("print", arguments), '\n'));
  };
  EXPECT_LT(lines({"--only", "--all", "--event", "Thread"}), guests * 3 / 4);
  EXPECT_LT(lines({"--only", "--all", "--event", "ClassFile", "--class", "Churn$Guest"}),
            guests * 3 / 4);
}

}  // namespace
}  // namespace startrail
