#include <filesystem>
#include <set>

#include "tests/end_to_end/output/rounds.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

std::string InScratch(const std::string& name) { return ScratchFolder() + "/" + name; }

std::set<std::string> Parts() {
  std::set<std::string> parts;
  for (const auto& entry : fs::directory_iterator(ScratchFolder())) {
    if (entry.path().filename().string().starts_with("run.0")) parts.insert(entry.path());
  }
  return parts;
}

class Sinks : public testing::Test {
 protected:
  static Argv CountInstructions(const std::string& trace) {
    return StartrailCommand({"counts", trace});
  }

  void ExpectOracleCounts(const Outcome& counted) const {
    EXPECT_EQ(counted.exit_code, 0) << counted.err;
    EXPECT_TRUE(SameCounts(ParseCounts(counted.out, "Rounds"), expected_));
  }

  const Counts expected_ = OracleCounts("Rounds 10000", "Rounds");
};

TEST_F(Sinks, FilesHaveTheOraclesCounts) {
  for (const std::string options :
       {"out=run.trail", "file=run.trail,gzip=true", "out=run.trail,compress=none",
        "out=run.trail,compress=zstd:9", "out=run.trail,split=64k", "out=run.trail,drop=yes"}) {
    SCOPED_TRACE(options);
    ExpectUndisturbed(RunProcess(Rounds(options)));
    ExpectOracleCounts(RunProcess(CountInstructions("run.trail")));
  }
}

TEST_F(Sinks, FifoAndDescriptorHaveTheOraclesCounts) {
  Process program(Rounds("file=fifo,pipe=true"));
  ASSERT_TRUE(program.WaitUntil([] { return fs::is_fifo(InScratch("fifo")); }));
  ExpectOracleCounts(RunProcess(CountInstructions("fifo")));
  ExpectUndisturbed(program.Wait());

  Process reader(InShell("", CountInstructions("-"), "<fifo"));
  ExpectUndisturbed(RunProcess(InShell("", Rounds("out=fd:9,compress=gzip"), "9>fifo")));
  ExpectOracleCounts(reader.Wait());
}

TEST_F(Sinks, SocketsHaveTheOraclesCounts) {
  for (const std::string address : {"unix:socket", "tcp:0"}) {
    const std::string log = WriteScratchFile("log", "");
    Process reader(InShell("", CountInstructions(address), "2>log"));
    ASSERT_TRUE(reader.WaitUntil([&] { return ReadFile(log).ends_with('\n'); }));
    const std::string line = ReadFile(log);
    const size_t start = line.rfind(' ') + 1;
    ExpectUndisturbed(RunProcess(Rounds("out=" + line.substr(start, line.size() - start - 1))));
    ExpectOracleCounts(reader.Wait());
  }
}

TEST_F(Sinks, PartsReadAloneAddUpToTheOraclesCounts) {
  ExpectUndisturbed(RunProcess(Rounds("out=run.trail,split=2m,compress=none")));
  const std::set<std::string> parts = Parts();
  ASSERT_GE(parts.size(), 3);
  Counts sum;
  for (const std::string& part : parts) {
    const Outcome checked = RunProcess(StartrailCommand({"check", "--only", part}));
    EXPECT_EQ(checked.exit_code, 0) << checked.err;
    const Outcome counted = RunProcess(StartrailCommand({"counts", "--only", part}));
    for (const auto& [row, count] : ParseCounts(counted.out, "Rounds")) sum[row] += count;
  }
  EXPECT_TRUE(SameCounts(sum, expected_));
  EXPECT_EQ(RunProcess(StartrailCommand({"check", "run.trail"})).exit_code, 0);

  fs::remove(InScratch("run.0002.trail"));
  const Outcome counted = RunProcess(CountInstructions("run.0001.trail"));
  EXPECT_EQ(counted.exit_code, 3);
  EXPECT_TRUE(Mentions(counted.err, "(run.0002.trail) is missing")) << counted.err;
}

TEST(Keep, LeavesTheNewestParts) {
  ExpectUndisturbed(RunProcess(Rounds("out=run.trail,split=64k,keep=2,compress=none")));
  EXPECT_EQ(Parts().size(), 2);
  const Outcome checked = RunProcess(StartrailCommand({"check", "run.trail"}));
  EXPECT_EQ(checked.exit_code, 0) << checked.err;
  EXPECT_TRUE(Mentions(checked.out, "only some parts")) << checked.out;
}

TEST(SlowReader, SlowsTheProgramAndLosesNothing) {
  Process reader(InShell("mkfifo fifo; exec <fifo; sleep 2;", CountCalls("-")));
  ASSERT_TRUE(reader.WaitUntil([] { return fs::is_fifo(InScratch("fifo")); }));
  ExpectUndisturbed(RunProcess(Rounds("out=fifo,compress=none", "200000")));
  ExpectAllCalls(reader.Wait(), 0, 200000);
}

TEST(SlowReader, InDroppingModeCostsEventsAndTheTraceSaysSo) {
  Process reader({"bash", "-c", "mkfifo fifo; exec 3<fifo; read -r; cat <&3 >run.trail"});
  ASSERT_TRUE(reader.WaitUntil([] { return fs::is_fifo(InScratch("fifo")); }));
  Process program(Rounds("out=fifo,compress=none,drop=yes", "200000"));
  ASSERT_TRUE(program.WaitForOutput("done"));
  reader.Wait();
  ExpectUndisturbed(program.Wait());
  const Outcome checked = RunProcess(StartrailCommand({"check", "run.trail"}));
  EXPECT_EQ(checked.exit_code, 0) << checked.err;
  const Outcome counted = RunProcess(CountCalls("run.trail"));
  EXPECT_TRUE(Mentions(counted.err, "some events were lost (dropped)")) << counted.err;
  EXPECT_LT(ParseCounts(counted.out, "Rounds")[kOnWorker], 45 * 200000);
}

}  // namespace
}  // namespace startrail
